// A loose cable or a dirty connector loses its link for a moment, again and again. Traffic really
// stalls until a retry finds the port back; only the kernel's records are staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string ib_link_flap(World& world, const Arguments& arguments) {
  require_traffic_between_nodes(world);
  Node& node = arguments.node(world);
  vgpu::AdapterCondition& adapter = node.adapters[0];
  adapter.flap_after_kib = arguments.integer("after_kib", 64, 1 << 24);
  adapter.flap_ms = arguments.integer("down_ms", 1, 60'000);
  return fmt::format(
      "The link of mlx5_0 on {} was made to drop for {:.2f} s after every {} it sent.", node.name,
      adapter.flap_ms / 1000.0, format_bytes(std::int64_t{1024} * adapter.flap_after_kib));
}

}  // namespace rankdrill::faults
