// What a scenario says for one workload alone, under that workload's key. docs/scenarios.md gives
// the rules.
#pragma once

#include <string>

#include "runner/files/toml_reader.h"

namespace rankdrill {

// Those of every workload that has one.
const Strings& workload_keys();

// Of a workload's key. It leaves the workload out if it is false, or a sentence that says why.
bool includes_workload(const toml::node& value);

// Rewrites a scenario as the workload with this key is to read it, and takes every workload's key
// out. `key` is empty for a workload that has none. Throws BadInput.
void rewrite_for_workload(toml::table& scenario, const std::string& key);

}  // namespace rankdrill
