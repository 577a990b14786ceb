// Other jobs, or a backup, fill a leaf switch's uplink. The job's packets are really held to what
// is left of it; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string fabric_congestion(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  world.fabric.spare_uplink_gbps = arguments.integer("spare_gbps", 1, 199);
  return fmt::format("Other traffic was given all but {} Gb/s of the uplink of the switch leaf0.",
                     world.fabric.spare_uplink_gbps);
}

}  // namespace rankdrill::faults
