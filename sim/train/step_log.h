// The lines that a rank logs about its model and its steps.
#pragma once

#include <vector>

#include "sim/train/model.h"
#include "sim/train/step_metrics.h"

namespace rankdrill {

void log_model(const Settings& settings, Model& model, const DeviceMemory& memory);

class StepLog {
 public:
  explicit StepLog(Settings settings) : settings_(std::move(settings)) {}

  // Every ten steps, and after the last, it adds a profile of those steps.
  void add(const StepMetrics& metrics, std::size_t memory_in_use);

 private:
  Settings settings_;
  std::vector<StepMetrics> recent_;
};

}  // namespace rankdrill
