// Each rank holds half a million Python objects, and each sets off full collections in steps of its
// own. The pauses are the time that CPython's collector really takes; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string gc_pauses(World& world, const Arguments& arguments) {
  const bool by_hand = arguments.choice("how", {"automatic", "called"}) == 1;
  // Which rank pauses in which step follows from the job's own seed.
  const int shift = world.settings.data_seed % world.layout.world_size();
  world.patches.push_back({0, {.name = "gc-pauses"}});
  world.patches.push_back(
      {0, {.name = by_hand ? "gc-pauses-called" : "gc-pauses-automatic", .amount = shift}});
  return fmt::format(
      "Each rank was given an index of half a million Python lists. The ranks take turns to {}.",
      by_hand ? "call gc.collect()" : "make as many again, which sets off full collections");
}

}  // namespace rankdrill::faults
