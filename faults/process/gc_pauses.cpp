// Each rank holds half a million Python objects, and each runs full collections in steps of its
// own. The pauses are the time that CPython's collector really takes; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string gc_pauses(World& world, const Arguments& arguments) {
  const int first = arguments.rank(world);
  const int ranks = world.layout.world_size();
  world.patches.push_back({0, {.name = "gc-pauses", .amount = (first + ranks - 1) % ranks}});
  return fmt::format(
      "Each rank was given an index of half a million Python lists. The ranks take turns to call "
      "gc.collect(), beginning with rank {} in step 1.",
      first);
}

}  // namespace rankdrill::faults
