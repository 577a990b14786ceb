// The job's image has no verbs library, or its variables come from another cluster. NCCL really
// finds no adapter and uses sockets; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string rdma_fallback(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  const std::size_t how = arguments.choice("how", {"no-library", "wrong-hca", "ib-disabled"});
  const char* const name = how == 1 ? "NCCL_IB_HCA" : "NCCL_IB_DISABLE";
  const char* const value = how == 1 ? "mlx4_0" : "1";
  for (Node& node : world.nodes) {
    node.has_verbs_library = how != 0;
    if (how != 0) node.environment[name] = value;
  }
  return how == 0 ? "The job's image was built without libibverbs."
                  : fmt::format("{} was set to {} on every node.", name, value);
}

}  // namespace rankdrill::faults
