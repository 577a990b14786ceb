// The virtual device's clock: what the operations really issued would take on an A100.
//
// The host spends a fixed time issuing each operation. The GPU starts it once it is issued and the
// one before has ended, and needs the longer of its arithmetic at the peak rate and its memory
// traffic at the peak bandwidth, both scaled up by kModelScale.
#pragma once

#include "sim/device/device.h"

namespace rankdrill::vgpu {

class Roofline {
 public:
  // A GPU at a share of its full clock is that much slower at everything.
  explicit Roofline(double launch_overhead_us, double clock_share = 1)
      : launch_ms_(launch_overhead_us / 1000), clock_share_(clock_share) {}

  void begin();
  // These do nothing outside a range.
  void add(const kernels::Kernel& kernel);
  void add(const Gemm& g);
  void wait_for_gpu();
  RangeTiming end();

 private:
  void add(const char* name, double computing_ms, double bytes);

  double launch_ms_, clock_share_;
  bool timing_ = false;
  double host_ms_ = 0, gpu_ms_ = 0;
  std::vector<TimeSpan> operations_;
};

}  // namespace rankdrill::vgpu
