// Which drill runs where, as the Markdown that docs/where.md holds.
#pragma once

#include "runner/catalogue/scenario.h"

namespace rankdrill {

Strings where_table(const std::vector<Scenario>& scenarios);

// The columns of that table in which at least one variant runs.
Strings places_of(const Scenario& scenario);
// The names of the workloads that can run any variant of it.
Strings workloads_of(const Scenario& scenario);

}  // namespace rankdrill
