// How a cluster's hardware holds a job back on the modelled clocks. A ring goes at the pace of its
// slowest part, wherever that is, so these read every node's state. A repair shows at once.
#pragma once

#include <cstdint>

namespace rankdrill::vgpu {

// For one process's collectives.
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
