// The samples do not divide among the ranks, and each rank's loop ends when its own loader does.
// The ranks really leave the loop at different steps; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string uneven_shards(World& world, const Arguments& arguments) {
  const int world_size = world.layout.world_size();
  if (world_size < 2) throw BadArgument("short_ranks", "this needs 2 ranks or more");
  const int step = arguments.step(world);
  const int first_short = world_size - arguments.integer("short_ranks", 1, world_size - 1);
  world.settings.epoch_samples =
      static_cast<int>(first_sample(world.settings, world_size, step, first_short));
  return fmt::format(
      "The epoch was given {} samples, which leaves no batch in step {} for rank {} and up.",
      world.settings.epoch_samples, step, first_short);
}

}  // namespace rankdrill::faults
