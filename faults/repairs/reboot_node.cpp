// Restarts a node. That undoes what only its memory held. Broken hardware stays broken, and a
// module or a service that nothing starts at boot stays off.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void reboot_node(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world)) {
    node->driver.has_upgraded_module = node->driver.has_upgraded_libraries;
    for (auto& [index, adapter] : node->adapters) adapter.retrain();
    for (auto& [index, gpu] : node->gpus) {
      gpu.reset();
      gpu.power_limit_watts = vgpu::kMostWatts;
    }
  }
}

}  // namespace rankdrill::faults
