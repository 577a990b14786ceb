// Gives a node's adapters new cables, to other ports of their switch.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void replace_cable(World& world, const Arguments& arguments) {
  for (Node* node : arguments.nodes(world)) {
    for (auto& [index, adapter] : node->adapters)
      adapter = {.is_enabled = adapter.is_enabled, .is_configured = false};
    if (node->outage && node->outage->kind == Outage::kPortDies) node->outage.reset();
  }
}

}  // namespace rankdrill::faults
