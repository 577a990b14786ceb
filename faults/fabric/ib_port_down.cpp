// A node comes back from maintenance with its cable out or its port switched off, or it restarts
// while no subnet manager runs. NCCL really finds no active port there; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string ib_port_down(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  Node& node = arguments.node(world);
  const std::size_t how = arguments.choice("how", {"unplugged", "disabled", "no-subnet-manager"});
  if (how == 2) require_fabric(world, Fabric::kInfiniBand);
  for (int index = 0; index < world.fabric.adapters_per_node; ++index) {
    vgpu::AdapterCondition& adapter = node.adapters[index];
    adapter.has_signal = how != 0;
    adapter.is_enabled = how != 1;
    adapter.is_configured = false;
  }
  if (how == 0) return fmt::format("{} was left with no cable in its adapter.", node.name);
  if (how == 1) return fmt::format("The adapter's port on {} was left disabled.", node.name);
  world.fabric.has_subnet_manager = false;
  return fmt::format("The subnet manager on {} was stopped, and {} was then restarted.",
                     world.nodes.front().name, node.name);
}

}  // namespace rankdrill::faults
