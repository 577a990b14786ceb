// NCCL_IB_GID_INDEX is copied from a cluster whose adapters list their addresses in another order.
// NCCL really uses that entry, which is empty, link-local or for RoCE v1; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"
#include "sim/hardware/fabric/port_readings.h"

namespace rankdrill::faults {

std::string roce_gid(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  require_fabric(world, Fabric::kRoce);
  const int index = arguments.integer("index", 0, vgpu::kGidTableSize - 1);
  for (Node* node : arguments.nodes(world))
    node->environment["NCCL_IB_GID_INDEX"] = std::to_string(index);
  return fmt::format("NCCL_IB_GID_INDEX was set to {} on {}. The routable entry is 3.", index,
                     arguments.where());
}

}  // namespace rankdrill::faults
