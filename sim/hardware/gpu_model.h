// What the virtual CUDA runtime and the virtual NVML must agree on.
#pragma once

#include <cstddef>
#include <cstdio>

namespace rankdrill::vgpu {

inline constexpr const char* kGpuName = "Virtual A100";
inline constexpr int kGpusPerNode = 16;
inline constexpr int kCudaVersion = 13000;
inline constexpr int kComputeMajor = 8;  // An A100, for which NCCL plans nothing newer than rings.
inline constexpr int kComputeMinor = 0;
inline constexpr int kIdleWatts = 55, kLeastPowerLimitWatts = 100, kMostWatts = 400;
inline constexpr int kNvLinksPerGpu = 12;

// A domain that hosts do not use, so that NCCL never finds a real device's entry in /sys.
inline constexpr unsigned kPciDomain = 0xa1;
inline constexpr unsigned kFirstPciBus = 0x10;

inline void write_bus_id(char* text, std::size_t size, unsigned gpu) {
  std::snprintf(text, size, "%04x:%02x:00.0", kPciDomain, (kFirstPciBus + gpu) & 0xffU);
}

}  // namespace rankdrill::vgpu
