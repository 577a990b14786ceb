#include "runner/catalogue/measures.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace rankdrill {
namespace {

TEST(Measures, TakeTheSlowestRanksMedianStepLessItsWaitForACore) {
  const Measure& wall = *std::ranges::find(all_measures(), "step_ms", &Measure::name);
  std::vector<StepMetrics> steps;
  for (const double ms : {1400, 550, 520}) {
    steps.push_back({.rank = 0, .step_ms = ms, .cpu_wait_ms = 400});
    steps.push_back({.rank = 1, .step_ms = ms, .cpu_wait_ms = 350});
  }
  EXPECT_EQ(wall.of(steps), 200);
}

}  // namespace
}  // namespace rankdrill
