// Starts the subnet manager, which sets up every port that has a link.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void start_subnet_manager(World& world, const Arguments& /*arguments*/) {
  world.fabric.has_subnet_manager = true;
}

}  // namespace rankdrill::faults
