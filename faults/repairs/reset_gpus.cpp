// Resets every GPU of a node, as `nvidia-smi -r` does.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void reset_gpus(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world)) {
    for (auto& [index, gpu] : node->gpus) gpu.reset();
  }
}

}  // namespace rankdrill::faults
