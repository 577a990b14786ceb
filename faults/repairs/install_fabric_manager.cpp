// Installs the release of nvidia-fabricmanager that matches the driver, and starts it.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void install_fabric_manager(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world))
    node->driver.fabric_manager = vgpu::DriverState::kRunning;
}

}  // namespace rankdrill::faults
