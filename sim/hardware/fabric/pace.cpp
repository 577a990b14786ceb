#include "sim/hardware/fabric/pace.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "sim/hardware/fabric/route.h"

namespace rankdrill::vgpu {
namespace {

// What NCCL gets of a 200 Gb/s link without RDMA, and without GPUDirect. Both are estimates.
// The second is for a busy node, whose GPUs and adapters share their PCIe switches' links to the
// host.
constexpr double kSocketGbps = 16, kHostMemoryGbps = 36;

std::vector<const NodeState*> job_nodes() {
  std::vector<const NodeState*> nodes;
  for (int index = 0; index < FabricState::of_this_cluster().nodes; ++index) {
    if (const NodeState& node = FabricState::node(index); !node.is_spare) nodes.push_back(&node);
  }
  return nodes;
}

std::span<const GpuState> gpus_of(const NodeState& node) {
  return std::span(node.gpus).first(node.count);
}

bool uses(const NodeState& node, NetworkPath path) {
  return std::ranges::count(gpus_of(node), path, &GpuState::network_path) > 0;
}

// A real job has a ring through each GPU and each adapter, so any one of them can hold it back.
double gbps_between(const NodeState& node, const NodeState& next) {
  double gbps = uses(node, NetworkPath::kHostMemory) ? kHostMemoryGbps : kFullPortGbps;
  for (const GpuState& gpu : gpus_of(node)) gbps = std::min(gbps, gpu.condition.pcie.gbps());
  if (uses(node, NetworkPath::kSocket)) return std::min(gbps, kSocketGbps);
  for (int rail = 0; rail < node.adapter_count; ++rail) {
    const Route route{{node.index, rail}, {next.index, rail}};
    if (route.from.adapter().condition.is_enabled) gbps = std::min(gbps, route.gbps());
  }
  return gbps;
}

std::int64_t total_downtime_ms() {
  std::int64_t ms = 0;
  if (!NodeState::of_this_node().has_fabric()) return ms;
  for (const NodeState* node : job_nodes()) {
    for (const Adapter& adapter : node->adapters) ms += adapter.downtime_ms;
  }
  return ms;
}

}  // namespace

CollectivePace::CollectivePace() : downtime_ms_(total_downtime_ms()) {}

double CollectivePace::modelled_ms(double healthy_ms) {
  if (!NodeState::of_this_node().has_fabric()) return healthy_ms;
  const std::vector<const NodeState*> nodes = job_nodes();
  double gbps = kFullPortGbps;
  for (std::size_t i = 0; nodes.size() > 1 && i < nodes.size(); ++i)
    gbps = std::min(gbps, gbps_between(*nodes[i], *nodes[(i + 1) % nodes.size()]));
  const std::int64_t before = std::exchange(downtime_ms_, total_downtime_ms());
  return healthy_ms * kFullPortGbps / gbps + static_cast<double>(downtime_ms_ - before);
}

int slowest_gpu_percent() {
  int percent = 100;
  for (const NodeState* node : job_nodes()) {
    for (const GpuState& gpu : gpus_of(*node))
      percent = std::min(percent, gpu.condition.speed_percent());
  }
  return percent;
}

}  // namespace rankdrill::vgpu
