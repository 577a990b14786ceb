#include "sim/train/profile_lines.h"

#include <fmt/format.h>

#include <cmath>
#include <string>

namespace rankdrill {

Strings profile_lines(std::span<const StepMetrics> steps) {
  const StepMetrics mean = mean_of(steps);
  const StepTimes& times = mean.times;
  std::string phases;
  for (int phase = 0; phase < StepTimes::kPhases; ++phase) {
    phases += fmt::format("{}{} {:.1f}", phase > 0 ? " + " : "", StepTimes::kNames[phase],
                          times.phase_ms[phase]);
  }
  Strings lines = {fmt::format("{} step {:.1f} ms = {} | utilisation {} | {:.0f} tokens/s",
                               times.label(), times.total_ms(), phases,
                               percent(times.utilisation()), mean.tokens_per_second())};
  if (std::isfinite(mean.grad_noise)) {
    lines.push_back(
        fmt::format("gradient noise {}: the share of the averaged gradient that differs by chance "
                    "between batches",
                    percent(mean.grad_noise)));
  }
  return lines;
}

}  // namespace rankdrill
