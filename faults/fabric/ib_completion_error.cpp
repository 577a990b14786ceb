// A cable or a switch's port dies in the middle of a run. The adapter's requests really go
// unanswered and run out of retries; only the kernel's record of the port is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string ib_completion_error(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  Node& node = arguments.node(world);
  node.outage = {Outage::kPortDies, arguments.step(world)};
  return fmt::format("The cable of mlx5_0 on {} was made to fail {}.", node.name,
                     arguments.when(world));
}

}  // namespace rankdrill::faults
