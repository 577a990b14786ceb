// The data-parallel training loop.
#pragma once

#include <functional>

#include "sim/comm/communicator.h"
#include "sim/train/checkpoint.h"
#include "sim/train/model.h"
#include "sim/train/optimizer.h"
#include "sim/train/step_metrics.h"

namespace rankdrill {

struct Volumes {
  fs::path data;
  fs::path checkpoints;  // Only rank 0 uses it.
};

class Trainer {
 public:
  // Puts the model and the optimizer on the card. It does not use `comm` yet.
  Trainer(DeviceMemory& memory, Communicator& comm, const Settings& settings, Volumes volumes);

  // Trains to the last step, from the newest checkpoint if there is one.
  void run(const std::function<void(const StepMetrics&)>& on_step);

  // Where the rank has got to, for a report of its failure: "in step 7".
  std::string position() const;

 private:
  int resume();
  StepMetrics train_step(CorpusReader& corpus);
  double mean_over_ranks(double value);
  void report(const StepMetrics& metrics) const;
  TrainingState state();

  DeviceMemory& memory_;
  Communicator& comm_;
  Settings settings_;
  Volumes volumes_;
  Model model_;
  Optimizer optimizer_;
  Buffer<float> own_value_, all_values_;
  int step_ = 0;
};

}  // namespace rankdrill
