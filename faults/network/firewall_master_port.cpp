// A firewall rule covers the rendezvous port: an incoming rule on the master, or an outgoing rule
// on another node. The kernel really filters the packets; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string firewall_master_port(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  const bool is_master = &node == &world.master();
  const PortRule rule{is_master ? PortRule::kIncoming : PortRule::kOutgoing, world.master_port,
                      world.master_port, arguments.verdict()};
  node.firewall.push_back(rule);
  return fmt::format("A firewall rule was added on {}: {} connections to port {} {}.", node.name,
                     is_master ? "incoming" : "outgoing", world.master_port,
                     describe(rule.verdict));
}

}  // namespace rankdrill::faults
