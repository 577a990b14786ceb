// Takes one of NCCL's variables out of a node's environment.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void unset_variable(World& world, const Arguments& arguments) {
  const std::string& name = arguments.text("name");
  if (!name.starts_with("NCCL_"))
    throw BadArgument("name", "only a variable that starts with NCCL_ can be unset");
  for (Node* node : arguments.nodes(world)) node->environment.erase(name);
}

}  // namespace rankdrill::faults
