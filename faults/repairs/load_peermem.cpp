// Loads the module that lets an adapter reach a GPU's memory.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void load_peermem(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world)) node->driver.has_peer_memory = true;
}

}  // namespace rankdrill::faults
