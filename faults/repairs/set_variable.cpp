// Exports a variable on a node. Only listed ones can be set, because others (LD_PRELOAD, and the
// NCCL_* that name a plugin or a file) would let a scenario run code or write files.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void set_variable(World& world, const Arguments& arguments) {
  const Strings allowed = {"MASTER_ADDR",      "MASTER_PORT",        "NCCL_DEBUG",
                           "NCCL_IB_DISABLE",  "NCCL_NET",           "NCCL_P2P_DISABLE",
                           "NCCL_SHM_DISABLE", "NCCL_SOCKET_IFNAME", "OMP_NUM_THREADS"};
  const std::string& name = allowed[arguments.choice("name", allowed)];
  std::string value = arguments.text("value");
  if (name == "MASTER_ADDR") value = arguments.address("value", world);
  if (name == "MASTER_PORT") value = std::to_string(arguments.port("value"));
  for (Node* node : arguments.nodes(world)) node->environment[name] = value;
}

}  // namespace rankdrill::faults
