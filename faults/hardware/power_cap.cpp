// A power limit from a test, or from a day when the room was short of power, is left on one GPU or
// on all of a node's. They work that much more slowly, by their model and by the wall; nothing is
// staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string power_cap(World& world, const Arguments& arguments) {
  require_fabric(world);  // The other nodes' modelled clocks then see a repair by hand.
  const int watts = arguments.integer("watts", vgpu::kLeastPowerLimitWatts, vgpu::kMostWatts - 1);
  std::string limited = arguments.gpu_name(world);
  arguments.gpu(world).power_limit_watts = watts;
  if (arguments.choice("scope", {"gpu", "node"}) == 1) {
    Node& node = world.node_of(arguments.rank(world));
    for (int gpu = 0; gpu < world.layout.gpus_per_node; ++gpu)
      node.gpus[gpu].power_limit_watts = watts;
    limited = "every GPU of " + node.name;
  }
  return fmt::format("The power limit of {} was set to {} W, from {} W.", limited, watts,
                     vgpu::kMostWatts);
}

}  // namespace rankdrill::faults
