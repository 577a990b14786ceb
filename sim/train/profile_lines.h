// What a log says, every few steps, of where a rank's time went.
#pragma once

#include <cstddef>
#include <span>

#include "base/text.h"
#include "sim/train/step_metrics.h"

namespace rankdrill {

inline constexpr std::size_t kStepsInAProfile = 10;

// The mean of the steps' phases, and then their gradient noise if that was measured.
Strings profile_lines(std::span<const StepMetrics> steps);

}  // namespace rankdrill
