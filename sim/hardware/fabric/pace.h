// How a cluster's hardware holds a job back on the modelled clocks. A ring goes at the pace of its
// slowest part, wherever that is, so these read every node's state. A repair shows at once.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu {

// A node's part in a ring of GPUs.
struct RingNode {
  int index = 0;
  // The worst of its GPUs that are in the ring.
  NetworkPath path = NetworkPath::kNone;
  double pcie_gbps = std::numeric_limits<double>::infinity();

  void add_gpu(NetworkPath its_path, double its_pcie_gbps);
};

// The rate of the slowest hop from one of these nodes to the next, at full scale.
double ring_gbps(std::span<const RingNode> ring);
// For how long their adapters' links have been down, in all.
std::int64_t downtime_ms(std::span<const RingNode> ring);

// For one process's collectives, in a ring of all the job's nodes.
class CollectivePace {
 public:
  CollectivePace();

  // The time of a collective that takes `healthy_ms` on a healthy fabric. It includes any time for
  // which a link has been down since the last call. On Ethernet, it is `healthy_ms`.
  double modelled_ms(double healthy_ms);

 private:
  std::int64_t downtime_ms_;
};

// Of all the job's GPUs. For a node that has a fabric.
int slowest_gpu_percent();

}  // namespace rankdrill::vgpu
