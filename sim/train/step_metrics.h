// What one rank measured in one step: a line of metrics.jsonl.
#pragma once

#include <cstdint>

namespace rankdrill {

struct StepMetrics {
  int rank = 0;
  int step = 0;
  double loss = 0;         // On this rank's samples.
  double global_loss = 0;  // The mean over all ranks.
  double grad_norm = 0;    // After the all-reduce and before clipping.
  double learning_rate = 0;
  std::int64_t tokens = 0;
  std::int64_t peak_bytes = 0;
  double step_ms = 0;
};

}  // namespace rankdrill
