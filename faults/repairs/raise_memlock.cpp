// Lifts the limit on locked memory with which a node starts its ranks.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void raise_memlock(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world)) node->locked_memory_kib.reset();
}

}  // namespace rankdrill::faults
