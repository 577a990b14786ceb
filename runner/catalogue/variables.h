// What "${name}" stands for in a scenario: the built-in variables, and those that a seed draws.
#pragma once

#include "runner/catalogue/plan.h"
#include "runner/files/toml_reader.h"

namespace rankdrill {

Variables builtin_variables(const World& world, Seed seed);

// Adds those of the owner's [vary] table. Throws BadInput.
void draw_variables(const Entry& owner, Seed seed, const World& world, Variables& variables);

int job_number(Seed seed);

}  // namespace rankdrill
