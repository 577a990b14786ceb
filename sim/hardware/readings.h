// What a GPU's sensors and counters read, modelled from the node's state. NVML and the node's
// nvidia-smi both show these, so that they cannot disagree.
#pragma once

#include <array>
#include <utility>

#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu {

inline constexpr int kFullClockMhz = 1410;
inline constexpr int kSlowdownCelsius = 87;  // A throttled GPU reads more than this.

struct Readings {
  int clock_mhz;
  int celsius;
  bool is_throttled;
  int corrected_errors;
  int uncorrected_errors;
};

inline Readings readings_of(const GpuState& gpu, int index) {
  const int percent = gpu.condition.clock_percent;
  const bool is_throttled = percent < 100;
  const int usual_celsius = (gpu.used() > 0 ? 58 : 33) + index % 4;
  return {.clock_mhz = kFullClockMhz * gpu.condition.speed_percent() / 100,
          .celsius = is_throttled ? 97 - percent / 10 : usual_celsius,
          .is_throttled = is_throttled,
          .corrected_errors = gpu.condition.corrected_errors,
          .uncorrected_errors = gpu.has_shown(Flaw::kMemoryCell) ? gpu.times_shown : 0};
}

inline bool is_nvlink_up(const GpuState& gpu, unsigned link) {
  return !gpu.has_shown(Flaw::kNvLink) || std::cmp_not_equal(link, gpu.condition.failing_nvlink);
}

struct NvLinkErrors {
  unsigned replays, recoveries, crc;
};

// A link tries to carry on through its errors before it gives up.
inline NvLinkErrors nvlink_errors(const GpuState& gpu, unsigned link) {
  if (is_nvlink_up(gpu, link)) return {};
  const auto failures = static_cast<unsigned>(gpu.times_shown);
  return {.replays = 212 * failures, .recoveries = failures, .crc = 3407 * failures};
}

// A release of NVIDIA's driver from the branch that came with this version of CUDA.
inline const char* driver_release(int cuda_version) {
  constexpr auto kReleases = std::to_array<std::pair<int, const char*>>({
      {13020, "595.45.04"},
      {13010, "590.44.01"},
      {13000, "580.65.06"},
      {12090, "575.51.03"},
      {12080, "570.86.10"},
      {12070, "565.57.01"},
      {12060, "560.28.03"},
      {12050, "555.42.02"},
      {12040, "550.54.14"},
      {12030, "545.23.06"},
      {12020, "535.54.03"},
      {12010, "530.30.02"},
  });
  for (const auto& [first, release] : kReleases) {
    if (cuda_version >= first) return release;
  }
  return "525.60.13";
}

inline constexpr const char* kUpgradedDriverRelease = "580.82.07";

inline const char* library_release(const NodeState& node) {
  return node.driver.has_upgraded_libraries ? kUpgradedDriverRelease
                                            : driver_release(node.driver_cuda_version);
}

inline const char* module_release(const NodeState& node) {
  return node.driver.has_upgraded_module ? kUpgradedDriverRelease
                                         : driver_release(node.driver_cuda_version);
}

}  // namespace rankdrill::vgpu
