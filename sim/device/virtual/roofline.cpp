#include "sim/device/virtual/roofline.h"

#include <algorithm>

#include "sim/hardware/speeds.h"

namespace rankdrill::vgpu {

void Roofline::begin() {
  timing_ = true;
  host_ms_ = gpu_ms_ = 0;
}

void Roofline::add(const kernels::Kernel& kernel) {
  const Index bytes = std::visit([](const auto& body) { return body.traffic(); }, kernel);
  add(kernels::name_of(kernel), 0, static_cast<double>(bytes));
}

void Roofline::add(const Gemm& g) {
  const double flops = 2.0 * g.batches * g.m * g.n * g.k;
  const Index bytes = kernels::bytes_in(Index{g.m + g.n} * g.k, g.a) +
                      kernels::bytes_in(Index{g.m} * g.n, g.c) * (g.beta == 0 ? 1 : 2);
  add(g.name(),
      arithmetic_ms(flops, g.a.precision == Precision::kFp32 ? kFp32Flops : kTensorCoreFlops),
      static_cast<double>(bytes * g.batches));
}

void Roofline::wait_for_gpu() { host_ms_ = std::max(host_ms_, gpu_ms_); }

RangeTiming Roofline::end() {
  timing_ = false;
  wait_for_gpu();
  return {host_ms_, std::exchange(operations_, {})};
}

void Roofline::add(const char* name, double computing_ms, double bytes) {
  if (!timing_) return;
  host_ms_ += launch_ms_;
  const double start = std::max(host_ms_, gpu_ms_);
  const double duration = std::max(computing_ms, memory_ms(bytes)) / clock_share_;
  gpu_ms_ = start + duration;
  operations_.push_back({name, start, duration});
}

}  // namespace rankdrill::vgpu
