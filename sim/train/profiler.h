// Divides each step's time among its phases. The device gives the times: from CUDA events on a
// real card, and from its model on the virtual one.
#pragma once

#include <functional>
#include <optional>

#include "sim/device/device.h"
#include "sim/settings.h"
#include "sim/train/step_metrics.h"

namespace rankdrill {

class Profiler {
 public:
  Profiler(Device& device, const Settings& settings)
      : device_(device), link_gbps_(settings.link_gbps) {}

  // Ends the phase before. The first phase starts a step.
  void enter(StepTimes::Phase phase);
  // Modelled time in which the card waits.
  void wait(double ms);
  // Counts `collective`, an all-reduce, as communication, and then goes back to the phase before.
  // Outside a step it only runs it.
  void all_reduce(std::int64_t bytes, int ranks, const std::function<void()>& collective);

  // Also gives the step's spans, timed from the start of the first step.
  StepTimes finish_step(StepTrace& trace);

 private:
  void leave();

  Device& device_;
  double link_gbps_;
  std::optional<StepTimes::Phase> phase_;
  double waited_ms_ = 0;
  double now_ms_ = 0;
  StepTimes times_;
  StepTrace trace_;
};

}  // namespace rankdrill
