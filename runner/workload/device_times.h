// Completes the times that a PyTorch script reports, and logs them. A script reads CUDA events, and
// cannot know whether their clock is modelled or what storage its node stands for.
#pragma once

#include <map>
#include <vector>

#include "runner/launcher/job_launch.h"
#include "runner/workload/loader_model.h"
#include "sim/train/step_metrics.h"

namespace rankdrill {

class DeviceTimes {
 public:
  explicit DeviceTimes(Launcher& launcher) : launcher_(launcher) {}

  // Changes the rank's latest step in the job's state. Every few steps, writes the rank's profile
  // to its node's launcher.log.
  void complete(int number);

 private:
  struct Rank {
    LoaderModel loader;
    std::vector<StepMetrics> recent;
  };

  Rank& rank_of(int number);

  Launcher& launcher_;
  std::map<int, Rank> ranks_;
};

}  // namespace rankdrill
