#include "runner/evidence/lines.h"

#include <fmt/format.h>

#include <deque>
#include <string>
#include <vector>

#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

// Each as "RANK #NUMBER OPERATION STATE".
Strings calls_read_from(const Strings& texts) {
  std::deque<Line> owned;
  std::vector<const Line*> lines;
  for (const std::string& text : texts) lines.push_back(&owned.emplace_back(Line{.text = text}));
  Strings calls;
  for (const CollectiveCall& call : collectives_in(lines))
    calls.push_back(
        fmt::format("{} #{} {} {}", call.rank, call.number, call.operation, call.state));
  return calls;
}

TEST(CollectiveCalls, AreReadFromTheBuiltInJobsRecord) {
  EXPECT_THAT(
      calls_read_from({"rank 1 has called none", "rank 2 collective 7: barrier of 1, pending"}),
      testing::ElementsAre("2 #7 barrier of 1 pending"));
}

// Rank 1 left no dump, so it has no column, and rank 2 is late.
TEST(CollectiveCalls, AreReadFromTheColumnsOfTorchfrtracesTable) {
  const auto row = [](const char* number, const char* first, const char* second,
                      const char* third) {
    return fmt::format("{:>4} {:54}{:54}{}", number, first, second, third);
  };
  const char* done = "broadcast(input_sizes=[[4, 2]], state=completed)";
  const char* waiting = "all_reduce(input_sizes=[[108864]], state=scheduled)";
  EXPECT_THAT(calls_read_from({"missing ranks: {2}", row("", "Rank 0", "Rank 2", "Rank 10"),
                               row("", "------", "------", "-------"), row("17", done, done, done),
                               row("18", waiting, "", waiting)}),
              testing::ElementsAre(
                  "0 #17 broadcast of [4, 2] completed", "2 #17 broadcast of [4, 2] completed",
                  "10 #17 broadcast of [4, 2] completed", "0 #18 all_reduce of [108864] pending",
                  "10 #18 all_reduce of [108864] pending"));
}

}  // namespace
}  // namespace rankdrill
