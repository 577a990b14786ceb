// A launch script works out MASTER_ADDR on each node, and on one of them gets it wrong: the node
// itself, a default of localhost, or the master of an earlier allocation. Nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string wrong_master_addr(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  const std::string& address = arguments.address("address", world);
  node.environment["MASTER_ADDR"] = address;
  return fmt::format("MASTER_ADDR on {} was set to {}. Rank 0 is at {}.", node.name, address,
                     world.master().address);
}

}  // namespace rankdrill::faults
