// A node is hardened by someone who knows about MASTER_PORT, but not that NCCL listens on ports
// that the kernel picks. The kernel really filters the packets; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string firewall_data_ports(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  const PortRule::Verdict verdict = arguments.verdict();
  node.firewall.push_back(
      {PortRule::kIncoming, world.master_port, world.master_port, PortRule::kAccept});
  node.firewall.push_back({PortRule::kIncoming, 1024, 65'535, verdict});
  return fmt::format(
      "Firewall rules were added on {}: port {} is open, and incoming connections to every other "
      "port from 1024 up {}.",
      node.name, world.master_port, describe(verdict));
}

}  // namespace rankdrill::faults
