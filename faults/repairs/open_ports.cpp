// Puts rules that accept a range of ports, in and out, ahead of the rules that a node has.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void open_ports(World& world, const Arguments& arguments) {
  const int first = arguments.port("first");
  const int last = arguments.integer("last", first, 65'535);
  for (Node* node : arguments.nodes(world)) {
    for (const auto direction : {PortRule::kIncoming, PortRule::kOutgoing}) {
      node->firewall.insert(node->firewall.begin(), {direction, first, last, PortRule::kAccept});
    }
  }
}

}  // namespace rankdrill::faults
