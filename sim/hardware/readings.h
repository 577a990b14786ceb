// What a GPU's sensors and counters read, modelled from the node's state. NVML and the node's
// nvidia-smi both show these, so that they cannot disagree.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu {

inline constexpr int kFullClockMhz = 1410, kMemoryClockMhz = 1215, kVideoClockMhz = 1275;
inline constexpr int kSlowdownCelsius = 87;  // A GPU that heat has slowed reads more than this.
inline constexpr int kShutdownCelsius = 100;
inline constexpr int kMemoryBanks = 640;  // Each has spare rows.
inline constexpr unsigned kGpuDeviceId = 0x20b010de;

// A row that is marked for remapping counts at once, and is pending until the GPU is reset.
struct RemappedRows {
  int correctable, uncorrectable;
  bool is_pending;

  int banks_affected() const { return correctable + uncorrectable; }
};

struct Readings {
  int clock_mhz;
  int celsius;
  bool is_too_hot, is_power_capped;  // Why the clock is low.
  int corrected_errors;
  int uncorrected_errors;  // Since the last reset.
  int lifetime_uncorrected_errors;
  RemappedRows remapped_rows;

  // As NVML's bits for a software power cap and a software thermal slowdown.
  std::uint64_t clock_reasons() const {
    return (is_power_capped ? 0x4U : 0U) | (is_too_hot ? 0x20U : 0U);
  }
};

inline Readings readings_of(const GpuState& gpu, int index) {
  const GpuCondition& condition = gpu.condition;
  const bool is_too_hot = condition.clock_percent < 100;
  const int warming = gpu.used() > 0 ? 25 * condition.speed_percent() / 100 : 0;
  const bool has_bad_row = gpu.has_shown(Flaw::kMemoryCell);
  const int uncorrected = has_bad_row ? gpu.times_shown : 0;
  // Corrected errors come from an earlier day, and their row has long been replaced.
  return {.clock_mhz = kFullClockMhz * condition.speed_percent() / 100,
          .celsius = is_too_hot ? 97 - condition.clock_percent / 10 : 33 + warming + index % 4,
          .is_too_hot = is_too_hot,
          .is_power_capped = condition.power_percent() < condition.clock_percent,
          .corrected_errors = condition.corrected_errors,
          .uncorrected_errors = uncorrected,
          .lifetime_uncorrected_errors = uncorrected + gpu.remapped_rows,
          .remapped_rows = {.correctable = condition.corrected_errors > 0 ? 1 : 0,
                            .uncorrectable = gpu.remapped_rows + (has_bad_row ? 1 : 0),
                            .is_pending = has_bad_row}};
}

// The draw above idle follows the load and the clock, so it never passes the GPU's limit.
inline int drawn_milliwatts(const GpuState& gpu, int busy_percent) {
  return 1000 * kIdleWatts +
         (kMostWatts - kIdleWatts) * busy_percent * gpu.condition.speed_percent() / 10;
}

// Nothing at all can be read of a GPU that has left the bus.
inline bool is_lost(const GpuState& gpu) { return gpu.has_shown(Flaw::kBusLink); }

// The driver still knows such a GPU's names, memory and processes. All that is in Readings, its
// power and its links would have to come from its firmware.
inline bool is_hung(const GpuState& gpu) { return gpu.has_shown(Flaw::kFirmwareHang); }

inline bool needs_reset(const GpuState& gpu) {
  return is_hung(gpu) || gpu.has_shown(Flaw::kMemoryCell) || gpu.has_shown(Flaw::kNvLink);
}

// The bytes that each process holds, by its pid.
inline std::map<int, std::int64_t> processes_on(const GpuState& gpu) {
  std::map<int, std::int64_t> bytes;
  for (const ProcessMemory each : gpu.holdings) {
    if (each.is_live()) bytes[each.pid] += each.bytes;
  }
  return bytes;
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
