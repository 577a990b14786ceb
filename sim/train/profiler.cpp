#include "sim/train/profiler.h"

namespace rankdrill {

void Profiler::enter(StepTimes::Phase phase) {
  leave();
  phase_ = phase;
  device_.begin_range(StepTimes::kNames[phase]);
}

void Profiler::wait(double ms) { waited_ms_ += ms; }

void Profiler::all_reduce(std::int64_t bytes, int ranks, const std::function<void()>& collective) {
  const auto interrupted = phase_;
  if (!interrupted) return collective();
  enter(StepTimes::kCommunication);
  collective();
  if (device_.times_are_modelled()) {
    // A ring sends an equal part of the buffer at each of its hops.
    constexpr double kHopMs = 0.005;
    const double part_bits = 8 * static_cast<double>(bytes) * kModelScale * kModelScale / ranks;
    wait(2 * (ranks - 1) * (kHopMs + part_bits / (link_gbps_ * 1e6)));
  }
  enter(*interrupted);
}

StepTimes Profiler::finish_step(StepTrace& trace) {
  leave();
  times_.modelled = device_.times_are_modelled();
  trace = std::exchange(trace_, {});
  return std::exchange(times_, {});
}

void Profiler::leave() {
  if (!phase_) return;
  RangeTiming range = device_.end_range();
  const double elapsed = range.elapsed_ms + std::exchange(waited_ms_, 0);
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

}  // namespace rankdrill
