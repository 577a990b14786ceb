// An adapter overheats or loses its PCIe link, and the driver gives it up. Its users really get a
// fatal event and flushed requests; only the driver's records are staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string ib_adapter_lost(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  Node& node = arguments.node(world);
  node.outage = {Outage::kAdapterFails, arguments.step(world)};
  return fmt::format("The adapter mlx5_0 of {} was made to fail {}.", node.name,
                     arguments.when(world));
}

}  // namespace rankdrill::faults
