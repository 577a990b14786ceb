// Sets the power limit of every GPU of a node, as `nvidia-smi -pl` does.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void set_power_limit(World& world, const Arguments& arguments) {
  const int watts = arguments.integer("watts", vgpu::kLeastPowerLimitWatts, vgpu::kMostWatts);
  for (Node* node : arguments.nodes(world)) {
    for (int gpu = 0; gpu < world.layout.gpus_per_node; ++gpu)
      node->gpus[gpu].power_limit_watts = watts;
  }
}

}  // namespace rankdrill::faults
