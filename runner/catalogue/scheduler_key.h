// A scenario's key `scheduler`, and what a seed and --scheduler make of it.
#pragma once

#include <vector>

#include "runner/catalogue/plan.h"
#include "runner/files/toml_reader.h"

namespace rankdrill {

// Each stage is a scenario's top level, and then its variant if it has one. Throws BadInput if the
// stages, or the user, want different schedulers.
SchedulerPlan choose_scheduler(const std::vector<std::vector<Entry>>& stages, const World& world,
                               Seed seed);

}  // namespace rankdrill
