#include "runner/launcher/trace_file.h"

#include <vector>

#include "base/temporary_path.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

TEST(TracesOfPhases, LayTheFirstStepsOfTheFirstRanksEndToEnd) {
  std::vector<StepMetrics> metrics;
  for (int step = 1; step <= 5; ++step) {
    for (const int rank : {1, 8})
      metrics.push_back({.rank = rank, .step = step, .times = {.phase_ms = {0, 1, 2, 3, 4}}});
  }
  const TempFolder folder;
  write_traces(folder / "trace.json", traces_of_phases(metrics), "modelled");

  const Traces traces = read_traces(folder / "trace.json");
  ASSERT_THAT(traces, SizeIs(1));
  ASSERT_THAT(traces.at(1), SizeIs(3));
  const TimeSpan& span = traces.at(1)[1].phases.at(StepTimes::kBackward);
  EXPECT_EQ(span.name, "backward");
  EXPECT_EQ(span.start_ms, 11);
  EXPECT_EQ(span.duration_ms, 2);
}

}  // namespace
}  // namespace rankdrill
