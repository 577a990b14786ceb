// A link trains with fewer lanes or at a lower speed, by chance or because its cable is damaged.
// Traffic is really held to that rate; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string ib_degraded_link(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  Node& node = arguments.node(world);
  vgpu::AdapterCondition& adapter = node.adapters[0];
  adapter.lanes = 1 << arguments.choice("lanes", {"1", "2", "4"});
  adapter.speed =
      static_cast<vgpu::LaneSpeed>(arguments.choice("speed", {"SDR", "QDR", "FDR", "EDR", "HDR"}));
  adapter.has_damaged_cable = arguments.choice("how", {"bad-training", "damaged-cable"}) == 1;
  return fmt::format(
      "The link of mlx5_0 on {} was {} {}X {}, and not 4X HDR.", node.name,
      adapter.has_damaged_cable ? "given a damaged cable, and trained at" : "made to train at",
      adapter.lanes, arguments.text("speed"));
}

}  // namespace rankdrill::faults
