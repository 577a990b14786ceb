// A node starts jobs with a small limit on locked memory, as a daemon that was restarted by hand
// passes on. The limit is real, and the adapter really refuses what exceeds it; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string memlock_limit(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  const int kib = arguments.integer("kib", 4, 1024);
  for (Node* node : arguments.nodes(world)) node->locked_memory_kib = kib;
  return fmt::format("The limit on locked memory on {} was set to {} KiB.", arguments.where(), kib);
}

}  // namespace rankdrill::faults
