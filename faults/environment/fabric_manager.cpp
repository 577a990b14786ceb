// On a node with NVSwitches, the service that sets them up is stopped, or an upgrade has left it at
// another release than the driver. The virtual driver really refuses the first call.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string fabric_manager(World& world, const Arguments& arguments) {
  require_fabric(world);
  Node& node = arguments.node(world);
  const bool is_stopped = arguments.choice("how", {"stopped", "wrong-release"}) == 0;
  node.driver.fabric_manager =
      is_stopped ? vgpu::DriverState::kStopped : vgpu::DriverState::kWrongRelease;
  return fmt::format("The service nvidia-fabricmanager on {} was {}.", node.name,
                     is_stopped ? "left stopped" : "replaced by one of another release");
}

}  // namespace rankdrill::faults
