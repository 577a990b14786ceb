// A node restarts and nothing loads nvidia_peermem, or a test leaves NCCL_NET_GDR_LEVEL set there.
// NCCL really decides against GPUDirect, and copies through host memory; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string gpudirect_off(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  Node& node = arguments.node(world);
  if (arguments.choice("how", {"no-module", "gdr-level"}) == 1) {
    node.environment["NCCL_NET_GDR_LEVEL"] = "LOC";
    return fmt::format("NCCL_NET_GDR_LEVEL was set to LOC on {}.", node.name);
  }
  node.driver.has_peer_memory = false;
  return fmt::format("The module nvidia_peermem was not loaded on {}.", node.name);
}

}  // namespace rankdrill::faults
