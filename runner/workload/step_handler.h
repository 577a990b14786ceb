// What the launcher does while a rank waits between two steps: it saves the step's metrics, brings
// about any outage that is due, and enforces the job's limits.
#pragma once

#include <functional>

#include "base/files.h"
#include "runner/launcher/job_launch.h"
#include "runner/workload/device_times.h"
#include "runner/workload/job_limits.h"

namespace rankdrill {

class StepHandler {
 public:
  // `kill_rank` is for one that takes its node past its memory.
  StepHandler(Launcher& launcher, std::function<void(int rank)> kill_rank);

  // The job's state has the step by now.
  void handle(int number);

 private:
  Launcher& launcher_;
  std::function<void(int)> kill_rank_;
  Descriptor metrics_;
  DeviceTimes device_times_{launcher_};
  MemoryLimit memory_limit_;
};

}  // namespace rankdrill
