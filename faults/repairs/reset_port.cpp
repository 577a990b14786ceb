// Enables a node's ports, and has their links train again, as `ibportstate reset` does.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void reset_port(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world)) {
    for (auto& [index, adapter] : node->adapters) adapter.retrain();
  }
}

}  // namespace rankdrill::faults
