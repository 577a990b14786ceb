// Turns a scenario's TOML and a seed into a Plan. Everything here throws BadInput.
#pragma once

#include "runner/drill/plan.h"
#include "runner/drill/toml_reader.h"

namespace rankdrill {

std::string read_id(const Entry& entry);
const Cause& read_cause(const Entry& entry);

Plan read_plan(const toml::table& document, Seed seed, Layout layout);

}  // namespace rankdrill
