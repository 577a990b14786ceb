// What a scenario says for one workload alone, under that workload's key. docs/scenarios.md gives
// the rules.
#pragma once

#include <string>
#include <vector>

#include "faults/workload_profile.h"
#include "runner/files/toml_reader.h"

namespace rankdrill {

// Of every workload that has a key, and of the PyTorch job on each framework.
const std::vector<WorkloadProfile>& keyed_workloads();

// Of a workload's key. It leaves the workload out if it is false, or a sentence that says why.
bool includes_workload(const toml::node& value);

// Rewrites a scenario as the workload with this key is to read it, and takes every workload's key
// out. `key` is empty for a workload that has none. A framework reads `pytorch`, then `frameworks`,
// and then its own key. Throws BadInput.
void rewrite_for_workload(toml::table& scenario, const std::string& key);

}  // namespace rankdrill
