#include "sim/train/profiler.h"

#include <algorithm>
#include <ranges>
#include <thread>

#include "sim/hardware/speeds.h"

namespace rankdrill {

void Profiler::enter(StepTimes::Phase phase) {
  if (!phase_) step_began_ = Clock::now();
  leave();
  phase_ = phase;
  device_.begin_range(StepTimes::kNames[phase]);
}

void Profiler::read_for(double ms) {
  constexpr double kLongestPauseMs = 200;  // So that no setting makes a drill take hours.
  waited_ms_ += ms;
  if (device_.times_are_modelled())
    std::this_thread::sleep_for(
        std::chrono::duration<double, std::milli>(std::min(ms, kLongestPauseMs)));
}

void Profiler::all_reduce(std::int64_t bytes, int ranks, const std::function<void()>& collective) {
  const auto interrupted = phase_;
  if (!interrupted) return collective();
  enter(StepTimes::kCommunication);
  collective();
  if (device_.times_are_modelled()) {
    // A ring sends an equal part of the buffer at each of its hops.
    waited_ms_ += device_.collective_ms(
        2 * (ranks - 1) * vgpu::hop_ms(static_cast<double>(bytes) / ranks, link_gbps_));
  }
  enter(*interrupted);
}

StepTimes Profiler::finish_step(double slowest_ms, StepTrace& trace) {
  leave();
  times_.modelled = device_.times_are_modelled();
  // Where the wall clock counts, it has seen this wait already.
  if (times_.modelled && !follows_wall_) wait_in_last_all_reduce(slowest_ms - step_ms());
  trace = std::exchange(trace_, {});
  return std::exchange(times_, {});
}

void Profiler::leave() {
  if (!phase_) return;
  RangeTiming range = device_.end_range();
  double elapsed = range.elapsed_ms + std::exchange(waited_ms_, 0);
  if (follows_wall_) elapsed = std::max(elapsed, 1000 * seconds_since(step_began_) - step_ms());
  for (TimeSpan& operation : range.operations) {
    times_.busy_ms += operation.duration_ms;
    operation.start_ms += now_ms_;
    trace_.operations.push_back(std::move(operation));
  }
  if (elapsed > 0) trace_.phases.push_back({StepTimes::kNames[*phase_], now_ms_, elapsed});
  times_.phase_ms[*phase_] += elapsed;
  now_ms_ += elapsed;
  phase_.reset();
}

void Profiler::wait_in_last_all_reduce(double ms) {
  // Less is only rounding. No GPU is as slow as the other bound: ranks whose collectives do not
  // match read each other's gradients in place of a time.
  const bool is_a_wait = ms > 1e-4 * step_ms() && ms < 20 * step_ms();
  const auto backwards = std::views::reverse(trace_.phases);
  const auto last =
      std::ranges::find(backwards, StepTimes::kNames[StepTimes::kCommunication], &TimeSpan::name);
  if (!is_a_wait || last == backwards.end()) return;
  for (auto* spans : {&trace_.phases, &trace_.operations}) {
    for (TimeSpan& span : *spans) span.start_ms += span.start_ms > last->start_ms ? ms : 0;
  }
  last->duration_ms += ms;
  times_.phase_ms[StepTimes::kCommunication] += ms;
  now_ms_ += ms;
}

}  // namespace rankdrill
