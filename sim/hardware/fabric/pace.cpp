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

std::vector<RingNode> job_ring() {
  std::vector<RingNode> ring;
  if (!NodeState::of_this_node().has_fabric()) return ring;
  for (const NodeState* node : job_nodes()) {
    RingNode& part = ring.emplace_back(RingNode{.index = node->index});
    for (const GpuState& gpu : gpus_of(*node))
      part.add_gpu(gpu.network_path, gpu.condition.pcie.gbps());
  }
  return ring;
}

// A real job has a ring through each GPU and each adapter, so any one of them can hold it back.
double gbps_between(const RingNode& node, const RingNode& next) {
  if (node.path == NetworkPath::kSocket) return std::min(node.pcie_gbps, kSocketGbps);
  double gbps = std::min(node.pcie_gbps,
                         node.path == NetworkPath::kHostMemory ? kHostMemoryGbps : kFullPortGbps);
  for (int rail = 0; rail < NodeState::of_this_node().adapter_count; ++rail) {
    const Route route{{node.index, rail}, {next.index, rail}};
    if (route.from.adapter().condition.is_enabled) gbps = std::min(gbps, route.gbps());
  }
  return gbps;
}

}  // namespace

void RingNode::add_gpu(NetworkPath its_path, double its_pcie_gbps) {
  if (its_path != NetworkPath::kNone && (path == NetworkPath::kNone || its_path < path))
    path = its_path;
  pcie_gbps = std::min(pcie_gbps, its_pcie_gbps);
}

double ring_gbps(std::span<const RingNode> ring) {
  double gbps = kFullPortGbps;
  for (std::size_t i = 0; ring.size() > 1 && i < ring.size(); ++i)
    gbps = std::min(gbps, gbps_between(ring[i], ring[(i + 1) % ring.size()]));
  return gbps;
}

std::int64_t downtime_ms(std::span<const RingNode> ring) {
  std::int64_t ms = 0;
  if (!NodeState::of_this_node().has_fabric()) return ms;
  for (const RingNode& node : ring) {
    for (const Adapter& adapter : FabricState::node(node.index).adapters) ms += adapter.downtime_ms;
  }
  return ms;
}

CollectivePace::CollectivePace() : downtime_ms_(downtime_ms(job_ring())) {}

double CollectivePace::modelled_ms(double healthy_ms) {
  const std::vector<RingNode> ring = job_ring();
  if (ring.empty()) return healthy_ms;
  const std::int64_t before = std::exchange(downtime_ms_, downtime_ms(ring));
  return healthy_ms * kFullPortGbps / ring_gbps(ring) + static_cast<double>(downtime_ms_ - before);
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
