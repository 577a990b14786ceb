#include "runner/node/node_tests/all_reduce/ring_clock.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

#include "runner/node/node_tests/all_reduce/socket_rate.h"
#include "sim/hardware/cuda/node_test_calls.h"
#include "sim/hardware/fabric/fabric.h"
#include "sim/hardware/speeds.h"

namespace rankdrill::all_reduce {
namespace {

// Between the GPUs of one node. Both are estimates for A100s.
constexpr double kNvLinkGbps = 1600, kSharedMemoryGbps = 80;
// The modelled hardware takes each byte that is really sent for this many.
constexpr double kBytesPerRealByte = kModelScale * kModelScale;

// NCCL passes over a dead adapter, and the node's others must carry its part.
double share_of_working_adapters(const vgpu::NodeState& node) {
  const auto works = [](const vgpu::Adapter& adapter) {
    const vgpu::AdapterCondition& condition = adapter.condition;
    return condition.has_signal && condition.is_enabled && !condition.has_failed;
  };
  const auto working =
      std::ranges::count_if(std::span(node.adapters).first(node.adapter_count), works);
  return static_cast<double>(std::max<std::ptrdiff_t>(working, 1)) / node.adapter_count;
}

// One part for each node.
std::vector<RingPart> merged_by_node(std::span<const RingPart> parts) {
  std::vector<RingPart> nodes;
  for (const RingPart& part : parts) {
    const auto same = std::ranges::find(nodes, part.node.index,
                                        [](const RingPart& each) { return each.node.index; });
    if (same == nodes.end()) {
      nodes.push_back(part);
      continue;
    }
    same->node.add_gpu(part.node.path, part.node.pcie_gbps);
    same->gpus += part.gpus;
    same->uses_nvlink |= part.uses_nvlink;
    same->adapter_share = std::min(same->adapter_share, part.adapter_share);
    same->socket_limit_gbps = std::min(same->socket_limit_gbps, part.socket_limit_gbps);
  }
  return nodes;
}

std::vector<vgpu::RingNode> ring_of(std::span<const RingPart> parts) {
  std::vector<vgpu::RingNode> ring;
  for (const RingPart& each : merged_by_node(parts)) ring.push_back(each.node);
  return ring;
}

double slowest_hop_gbps(std::span<const RingPart> parts) {
  const std::vector<RingPart> nodes = merged_by_node(parts);
  double gbps = nodes.size() > 1 ? vgpu::ring_gbps(ring_of(parts)) : kNvLinkGbps;
  for (const RingPart& each : nodes) {
    gbps = std::min(gbps, each.socket_limit_gbps);
    if (each.adapter_share < 1) gbps = std::min(gbps, each.adapter_share * vgpu::kFullPortGbps);
    if (each.gpus > 1 && !each.uses_nvlink)
      gbps = std::min({gbps, kSharedMemoryGbps, each.node.pcie_gbps});
  }
  return gbps;
}

}  // namespace

RingPart RingPart::of(const std::vector<int>& devices) {
  const vgpu::NodeState& here = vgpu::NodeState::of_this_node();
  RingPart part{.node = {.index = here.index}, .gpus = static_cast<int>(devices.size())};
  for (const int device : devices) {
    int bus = 0;
    cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, device);
    part.node.add_gpu(virtual_gpu_network_path(device),
                      here.gpus.at(bus - vgpu::kFirstPciBus).condition.pcie.gbps());
    part.uses_nvlink |= virtual_gpu_uses_nvlink(device);
  }
  part.socket_limit_gbps = part.node.path == vgpu::NetworkPath::kSocket
                               ? all_reduce::socket_limit_gbps()
                               : std::numeric_limits<double>::infinity();
  if (part.node.path > vgpu::NetworkPath::kSocket)
    part.adapter_share = share_of_working_adapters(here);
  return part;
}

RingClock::RingClock(std::span<const RingPart> parts)
    : downtime_ms_(vgpu::downtime_ms(ring_of(parts))) {}

double RingClock::mean_seconds(std::span<const RingPart> parts, const Iterations& iterations) {
  int ranks = 0;
  for (const RingPart& part : parts) ranks += part.gpus;
  const double bytes = static_cast<double>(iterations.bytes) / kBytesPerRealByte;
  // A rank that is alone only copies.
  if (ranks == 1) return (vgpu::hop_ms(0, kNvLinkGbps) + vgpu::memory_ms(2 * bytes)) / 1000;
  double ms = 2 * (ranks - 1) * vgpu::hop_ms(bytes / ranks, slowest_hop_gbps(parts));

  // A loose cable flaps by the bytes that it really carries. So the flaps that the samples have met
  // are scaled to the whole message, as they are for a job.
  const std::vector<vgpu::RingNode> ring = ring_of(parts);
  const std::int64_t before = std::exchange(downtime_ms_, vgpu::downtime_ms(ring));
  if (const auto sent = static_cast<double>(iterations.sample_bytes * iterations.count);
      sent > 0 && ring.size() > 1)
    ms += static_cast<double>(downtime_ms_ - before) * bytes / sent;
  return ms / 1000;
}

}  // namespace rankdrill::all_reduce
