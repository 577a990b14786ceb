// Has whatever else fills an uplink wait, or go another way.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void stop_other_traffic(World& world, const Arguments& /*arguments*/) {
  world.fabric.spare_uplink_gbps = 0;
}

}  // namespace rankdrill::faults
