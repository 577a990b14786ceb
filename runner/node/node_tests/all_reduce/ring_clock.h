// The modelled clock of one test. It reads no real one, so a busy machine cannot make a node look
// slow. An all-reduce goes at the rate of the slowest hop between the test's own GPUs, on the paths
// that NCCL really chose for them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/hardware/fabric/pace.h"

namespace rankdrill::all_reduce {

// What one process knows of its own part of the ring.
struct RingPart {
  // Once a collective has run on these CUDA devices.
  static RingPart of(const std::vector<int>& devices);

  vgpu::RingNode node;
  int gpus = 0;
  bool uses_nvlink = false;
  double socket_limit_gbps = 0;
  double adapter_share = 1;  // Of the node's adapters, those that have a link, if it uses any.
};

// The iterations that were run for one figure in the table.
struct Iterations {
  std::int64_t bytes;         // The size that was asked for.
  std::int64_t sample_bytes;  // What each really sent in its place.
  int count;
};

class RingClock {
 public:
  // Each takes all the processes' parts, in order.
  explicit RingClock(std::span<const RingPart> parts);
  // The mean time of the iterations that have run since the last call.
  double mean_seconds(std::span<const RingPart> parts, const Iterations& iterations);

 private:
  std::int64_t downtime_ms_;
};

}  // namespace rankdrill::all_reduce
