// An unattended upgrade replaces the driver's libraries, and the old module stays in the kernel.
// The virtual driver really refuses CUDA and NVML; only the module's complaint is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"
#include "sim/hardware/readings.h"

namespace rankdrill::faults {

std::string driver_library_mismatch(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  node.driver.has_upgraded_libraries = true;
  return fmt::format("The driver's packages on {} were upgraded to {}, with no reboot.", node.name,
                     vgpu::kUpgradedDriverRelease);
}

}  // namespace rankdrill::faults
