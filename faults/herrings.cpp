#include "faults/herrings.h"

#include <fmt/format.h>

#include <utility>

#include "sim/hardware/kernel_records.h"

namespace rankdrill::faults {
namespace {

std::string corrected_memory_errors(Node& node, Random& random) {
  node.gpus[0].corrected_errors = random.between(3, 40);
  node.kernel_history.push_back(vgpu::old_remapping_record(0));
  return "the kernel log has an old record of corrected memory errors on GPU 0";
}

std::string notebook_server(Node& node, Random& random) {
  node.foreign_processes.push_back(
      {"notebook", ForeignProcess::kListener, random.between(8888, 8899)});
  return "someone's notebook listens on a port that the job does not use";
}

std::string docker_bridge(Node& node, Random& /*random*/) {
  if (std::exchange(node.has_docker_bridge, true)) return "";  // A fault has put it to use.
  return "there is a docker0 bridge, which NCCL passes over unless it is told to use it";
}

std::string blocked_monitoring_port(Node& node, Random& /*random*/) {
  node.firewall.push_back({PortRule::kIncoming, 9100, 9400, PortRule::kDrop});
  return "a firewall rule drops monitoring ports, which the job does not use";
}

std::string leftover_variable(Node& node, Random& /*random*/) {
  node.environment["NCCL_IB_DISABLE"] = "1";
  return "NCCL_IB_DISABLE is set, which only keeps NCCL off InfiniBand";
}

std::string default_service_level(Node& node, Random& /*random*/) {
  node.environment["NCCL_IB_SL"] = "0";
  return "NCCL_IB_SL is set to 0, which is its default";
}

}  // namespace

std::string add_red_herring(World& world, Random& random) {
  const std::vector herrings = {corrected_memory_errors, notebook_server, docker_bridge,
                                blocked_monitoring_port, leftover_variable};
  Node& node = world.nodes[random.between(0, world.layout.nodes - 1)];
  auto* add = random.pick(herrings);
  if (add == leftover_variable && world.has_fabric()) add = default_service_level;
  const std::string herring = add(node, random);
  return herring.empty() ? "" : fmt::format("On {}, {}.", node.name, herring);
}

}  // namespace rankdrill::faults
