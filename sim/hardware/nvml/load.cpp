#include "sim/hardware/nvml/load.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "sim/hardware/clock_file.h"

namespace rankdrill::vgpu::nvml {
namespace {

using Steady = std::chrono::steady_clock;
constexpr std::chrono::microseconds kShortestPeriod{kSamplePeriodUs};
constexpr std::chrono::seconds kLongestPeriod{5};

struct Sample {
  Steady::time_point time;
  std::array<std::int64_t, kGpusPerNode> busy_ns{};
};

std::mutex sampling;
std::optional<Sample> period_start;
std::optional<std::array<unsigned, kGpusPerNode>> last_period;  // It ended at `period_start`.

Sample take_sample(const NodeState& node) {
  Sample sample{.time = Steady::now()};
  std::ranges::transform(node.gpus, sample.busy_ns.begin(), [](const GpuState& gpu) {
    return __atomic_load_n(&gpu.busy_ns, __ATOMIC_RELAXED) +
           __atomic_load_n(&gpu.communicating_ns, __ATOMIC_RELAXED);
  });
  return sample;
}

void renew_if_stale(const NodeState& node) {
  if (period_start && Steady::now() - period_start->time < kLongestPeriod) return;
  period_start = take_sample(node);
  last_period.reset();
}

void end_period(const NodeState& node) {
  const Sample end = take_sample(node);
  const std::int64_t length_ns = std::chrono::nanoseconds(end.time - period_start->time).count();
  // Streams overlap, and a kernel's time is added at its end, so the sum can pass the period.
  const auto percent = [&](std::int64_t after, std::int64_t before) {
    return static_cast<unsigned>(std::min(after - before, length_ns) * 100 / length_ns);
  };
  std::ranges::transform(end.busy_ns, period_start->busy_ns, last_period.emplace().begin(),
                         percent);
  period_start = end;
}

// Between the last event before the previous call, and the last before this one.
std::optional<unsigned> modelled_percent(int index) {
  static std::array<ClockReading, kGpusPerNode> previous;
  const ClockFile* file = ClockFile::of_this_node();
  if (file == nullptr) return std::nullopt;
  const ClockReading now = file->readings.at(index);
  if (now.pid != getpid()) return std::nullopt;
  const ClockReading before = std::exchange(previous.at(index), now);
  if (now.now_ms <= before.now_ms) return 0;
  return std::lround(100 * (now.busy_ms - before.busy_ms) / (now.now_ms - before.now_ms));
}

}  // namespace

void start_watching_load(const NodeState& node) {
  const std::lock_guard lock(sampling);
  renew_if_stale(node);
}

unsigned busy_percent(const NodeState& node, int index) {
  const std::lock_guard lock(sampling);
  if (const auto percent = modelled_percent(index)) return *percent;
  renew_if_stale(node);
  const Steady::time_point due = period_start->time + kShortestPeriod;
  if (!last_period || Steady::now() >= due) {
    std::this_thread::sleep_until(due);
    end_period(node);
  }
  return last_period->at(index);
}

}  // namespace rankdrill::vgpu::nvml
