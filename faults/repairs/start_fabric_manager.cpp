// Starts nvidia-fabricmanager. One of another release than the driver stops again at once.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void start_fabric_manager(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world)) {
    if (node->driver.fabric_manager == vgpu::DriverState::kStopped)
      node->driver.fabric_manager = vgpu::DriverState::kRunning;
  }
}

}  // namespace rankdrill::faults
