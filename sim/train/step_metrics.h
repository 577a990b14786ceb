// What one rank measured in one step, which is a line of metrics.jsonl, and sums over steps.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/device/memory_use.h"
#include "sim/device/timing.h"

namespace rankdrill {

struct StepTimes {
  enum Phase { kData, kForward, kBackward, kCommunication, kOptimizer, kPhases };
  static constexpr std::array<const char*, kPhases> kNames = {"data", "forward", "backward",
                                                              "communication", "optimizer"};

  std::array<double, kPhases> phase_ms{};
  double busy_ms = 0;  // The GPU was computing. Communication does not count.
  bool modelled = true;

  double total_ms() const;
  double utilisation() const { return busy_ms / total_ms(); }
  const char* label() const { return modelled ? "modelled" : "measured"; }
};

struct StepTrace {
  std::vector<TimeSpan> phases, operations;
};

// A number that does not apply is NaN.
struct StepMetrics {
  int rank = 0;
  int step = 0;
  double loss = 0;         // On this rank's samples.
  double global_loss = 0;  // The mean over all ranks.
  double held_out_loss = NAN;
  double grad_norm = 0;  // After the all-reduce and before clipping.
  // The share of that norm's square that is sampling noise, judged from the ranks' spread.
  double grad_noise = NAN;
  double learning_rate = 0;
  double loss_scale = 1;
  std::int64_t tokens = 0;
  std::int64_t labels = 0;
  std::int64_t global_tokens = 0;
  MemoryUse memory;  // At its peak so far.
  double step_ms = 0;
  double wait_ms = 0;           // Of step_ms, the part spent in collectives.
  double cpu_wait_ms = 0;       // Of step_ms, the part in which the rank could run but had no core.
  std::int64_t host_bytes = 0;  // The process's resident memory, without mapped files.
  StepTimes times;

  double tokens_per_second() const {
    return 1000 * static_cast<double>(global_tokens) / times.total_ms();
  }
};

// The last step's metrics, with the times, tokens and gradient noise replaced by their means.
StepMetrics mean_of(std::span<const StepMetrics> steps);

}  // namespace rankdrill
