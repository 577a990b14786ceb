// Which drill a learner gets when none is named: an instructor's code, or a seed's choice.
#pragma once

#include <string>
#include <vector>

#include "runner/catalogue/scenario.h"
#include "runner/platform/platform.h"

namespace rankdrill {

struct Selection {
  Scenario scenario;
  Seed seed;
};

// "7KQ2-M9XD-4HTB": a seed and a hash of the id with it. It stops a glance, not a determined
// learner.
std::string make_code(const std::string& scenario, Seed seed);
// Ignores case, hyphens and spaces. Throws BadInput.
Selection read_code(std::string_view code, const std::vector<Scenario>& scenarios);

inline constexpr const char* kNothingToPick =
    "no scenario runs on so few nodes; use --nodes 2 or more";

// Without those that need PyTorch, unless the platform has it, so that they do not change what a
// seed picks from the rest.
std::vector<Scenario> scenarios_to_draw_from(std::vector<Scenario> scenarios,
                                             const Platform& platform);

// Picks by the seed, passing over scenarios that `layout` cannot hold or `platform` cannot run.
Selection pick_next(const std::vector<Scenario>& scenarios, Seed seed, Layout layout,
                    const Platform& platform = {});

Seed fresh_seed();

}  // namespace rankdrill
