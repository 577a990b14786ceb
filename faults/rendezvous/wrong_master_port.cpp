// One node starts with another MASTER_PORT than the rest: a stale export in a shell, or a port
// that each node picks for itself. Nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string wrong_master_port(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  const int port = arguments.port("port");
  node.environment["MASTER_PORT"] = std::to_string(port);
  return fmt::format("MASTER_PORT on {} was set to {}. The rest of the job uses {}.", node.name,
                     port, world.master_port);
}

}  // namespace rankdrill::faults
