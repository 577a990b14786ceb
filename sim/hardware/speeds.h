// How fast the modelled GPU is: an A100 80GB SXM. Every job's modelled times come from these.
#pragma once

#include "sim/device/timing.h"

namespace rankdrill::vgpu {

// Per millisecond. The fp32 rate is without TF32, as PyTorch's default is.
inline constexpr double kFp32Flops = 19.5e9, kTf32Flops = 156e9, kTensorCoreFlops = 312e9;

// These take the job's real sizes, and scale them up by kModelScale.
constexpr double arithmetic_ms(double flops, double flops_per_ms) {
  return flops * kModelScale * kModelScale * kModelScale / flops_per_ms;
}

constexpr double memory_ms(double bytes) {
  constexpr double kBytesPerMs = 2039e6;
  return bytes * kModelScale * kModelScale / kBytesPerMs;
}

// To send this much to the next rank of a ring.
constexpr double hop_ms(double bytes, double link_gbps) {
  constexpr double kLatencyMs = 0.005;
  return kLatencyMs + 8 * bytes * kModelScale * kModelScale / (link_gbps * 1e6);
}

}  // namespace rankdrill::vgpu
