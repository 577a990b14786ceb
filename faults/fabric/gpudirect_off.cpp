// A node restarts, and nothing loads nvidia_peermem. NCCL really finds it missing, and copies
// through host memory; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string gpudirect_off(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  Node& node = arguments.node(world);
  node.driver.has_peer_memory = false;
  return fmt::format("The module nvidia_peermem was not loaded on {}.", node.name);
}

}  // namespace rankdrill::faults
