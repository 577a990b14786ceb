#include "sim/hardware/cuda/modelled_clock.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace rankdrill::vgpu {

ModelledClock::ModelledClock(const ClockSettings& settings, int clock_percent,
                             ClockReading& published)
    : settings_(settings),
      published_(published),
      own_{.slowdown = 100.0 / clock_percent},
      slowest_{.slowdown = 100.0 / settings.slowest_clock_percent} {}

double ModelledClock::Timeline::issue(double overhead_us) {
  host_ms += overhead_us / 1000;
  return std::max(host_ms, gpu_ms);
}

void ModelledClock::add_kernel(double ms_at_full_clock) {
  const std::lock_guard lock(mutex_);
  for (Timeline* each : {&own_, &slowest_})
    each->gpu_ms = each->issue(settings_.launch_overhead_us) + ms_at_full_clock * each->slowdown;
  busy_ms_ += ms_at_full_clock * own_.slowdown;
}

void ModelledClock::add_collective(double ms) {
  const std::lock_guard lock(mutex_);
  const double overhead_us = settings_.launch_overhead_us;
  own_.gpu_ms = slowest_.gpu_ms =
      std::max(own_.issue(overhead_us), slowest_.issue(overhead_us)) + ms;
}

void ModelledClock::wait_for_gpu() {
  const std::lock_guard lock(mutex_);
  for (Timeline* each : {&own_, &slowest_}) each->host_ms = std::max(each->host_ms, each->gpu_ms);
}

double ModelledClock::record_event(Clock::time_point wall_time) {
  const std::lock_guard lock(mutex_);
  if (settings_.counts_real_delays && last_event_) {
    const std::chrono::duration<double, std::milli> passed = wall_time - last_event_->wall_time;
    own_.host_ms = std::max(own_.host_ms, last_event_->ms + passed.count());
  }
  const double now_ms = std::max(own_.host_ms, own_.gpu_ms);
  last_event_ = {now_ms, wall_time};
  published_ = {getpid(), now_ms, busy_ms_};
  return now_ms;
}

}  // namespace rankdrill::vgpu
