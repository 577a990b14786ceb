// A GPU that is badly seated trains its PCIe link with fewer lanes, or at an older generation. Its
// traffic to the adapter is slower on the modelled clock only, so the job must report that clock;
// nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string pcie_degraded(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  vgpu::PcieLink& link = arguments.gpu(world).pcie;
  link.lanes = 1 << arguments.choice("lanes", {"1", "2", "4", "8", "16"});
  link.generation = arguments.integer("generation", 1, 4);
  return fmt::format("The PCIe link of {} was made to train at Gen{} x{}, and not Gen4 x16.",
                     arguments.gpu_name(world), link.generation, link.lanes);
}

}  // namespace rankdrill::faults
