// What the work that one process gives one GPU would take on an A100.
//
// The host spends a fixed time issuing each kernel, and runs ahead of the GPU until it waits for a
// result. The GPU starts a kernel once it is issued and the one before has ended, whichever streams
// they are on. The clock moves when work is issued, so it does not depend on how threads are run.
#pragma once

#include <mutex>
#include <optional>

#include "base/clock.h"
#include "sim/hardware/clock_file.h"

namespace rankdrill::vgpu {

// Safe on any thread.
class ModelledClock {
 public:
  // A GPU at a share of its full clock is that much slower at every kernel.
  ModelledClock(const ClockSettings& settings, int clock_percent, ClockReading& published);

  const ClockSettings& settings() const { return settings_; }

  void add_kernel(double ms_at_full_clock);
  // It starts when the job's slowest GPU would reach it, had that been given the same work.
  void add_collective(double ms);
  void wait_for_gpu();
  // When the GPU reaches an event that is recorded now. If real delays count, two events are at
  // least as far apart as they were by the wall clock.
  double record_event(Clock::time_point wall_time);

 private:
  struct Timeline {
    double slowdown = 1;
    double host_ms = 0, gpu_ms = 0;

    // Gives the time at which the GPU can start what was issued.
    double issue(double overhead_us);
  };
  struct LastEvent {
    double ms;
    Clock::time_point wall_time;
  };

  ClockSettings settings_;
  ClockReading& published_;
  std::mutex mutex_;
  Timeline own_, slowest_;
  double busy_ms_ = 0;
  std::optional<LastEvent> last_event_;
};

}  // namespace rankdrill::vgpu
