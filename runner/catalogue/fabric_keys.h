// A scenario's keys `fabric` and `adapters`, and what a seed and --fabric make of them.
#pragma once

#include <vector>

#include "runner/catalogue/plan.h"
#include "runner/files/toml_reader.h"

namespace rankdrill {

// Each stage is a scenario's top level, and then its variant if it has one. Throws BadInput if the
// stages, or the user, want different fabrics.
FabricPlan choose_fabric(const std::vector<std::vector<Entry>>& stages, const World& world,
                         Seed seed);

// Whether a sign, an option or a fix holds on every fabric that this world could be built with.
bool holds_on_fabric(const Entry& entry, const World& world);

}  // namespace rankdrill
