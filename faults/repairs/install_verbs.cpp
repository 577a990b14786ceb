// Builds the job's image again, with libibverbs.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void install_verbs(World& world, const Arguments& /*arguments*/) {
  for (Node& node : world.nodes) node.has_verbs_library = true;
}

}  // namespace rankdrill::faults
