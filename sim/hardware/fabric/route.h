// The links between two ports: whether they are up, how long a packet takes, and what it counts as.
#pragma once

#include <cstdint>

#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::vgpu {

struct Route {
  Port from, to;

  Route reversed() const { return {to, from}; }
  bool is_up() const;
  // Of its slowest link, at full scale.
  double gbps() const;

  // Takes each link for a packet that is ready at this time, after whatever has taken it already.
  // Returns when the packet will have crossed. A time in the past lets a late sender catch up.
  std::int64_t reserve(std::int64_t bytes, std::int64_t ready_ns) const;
  // For a packet that has crossed. It may be the one at which a loose cable loses its link.
  void count(std::int64_t bytes) const;
};

// At the leaf's end, with any other traffic that shares it.
PortCounters uplink_counters(int leaf);

}  // namespace rankdrill::vgpu
