// The modelled time of collectives, and of the wait for a slower GPU before them.
#include "sim/hardware/nccl/link_time.h"

#include <gtest/gtest.h>

#include <chrono>
#include <vector>

#include "sim/hardware/cuda/modelled_clock.h"

namespace rankdrill::vgpu {
namespace {

// At this rate, 1000 of the job's bytes take 1 ms.
constexpr double kLinkGbps = 8.192;

double four_ranks_take(Collective collective) {
  RingWork work{};
  work.collective = collective;
  work.bytes = 12'000;
  const std::vector<WorkBatch> batches = {{.collectives = {work}, .transfers = {}}};
  return link_time_ms(batches, 4, kLinkGbps);
}

TEST(LinkTime, FollowsTheHopsOfARing) {
  EXPECT_NEAR(four_ranks_take(Collective::kAllReduce), 6 * 3.005, 1e-9);
  EXPECT_NEAR(four_ranks_take(Collective::kAllGather), 3 * 12.005, 1e-9);
  EXPECT_NEAR(four_ranks_take(Collective::kBroadcast), 12.015, 1e-9);
}

TEST(ModelledClock, EveryGpuLeavesACollectiveWithTheSlowest) {
  for (const int percent : {100, 25}) {
    ClockReading reading;
    ModelledClock clock({.slowest_clock_percent = 25}, percent, reading);
    clock.add_kernel(10);
    EXPECT_DOUBLE_EQ(clock.record_event({}), 1000.0 / percent);
    clock.add_collective(2);
    EXPECT_DOUBLE_EQ(clock.record_event({}), 42);
    EXPECT_DOUBLE_EQ(reading.busy_ms, 1000.0 / percent);
  }
}

TEST(ModelledClock, CountsARealDelayOnlyIfItIsToldTo) {
  const auto at = [](int ms) { return Clock::time_point(std::chrono::milliseconds(ms)); };
  for (const bool counts : {false, true}) {
    ClockReading reading;
    ModelledClock clock({.counts_real_delays = counts}, 100, reading);
    clock.record_event(at(0));
    clock.add_kernel(10);
    EXPECT_DOUBLE_EQ(clock.record_event(at(4)), 10);
    clock.add_kernel(10);
    EXPECT_DOUBLE_EQ(clock.record_event(at(104)), counts ? 110 : 20);
    EXPECT_DOUBLE_EQ(reading.busy_ms, 20);
  }
}

}  // namespace
}  // namespace rankdrill::vgpu
