#include "runner/evidence/alike.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace rankdrill {
namespace {

using testing::ElementsAre;

class Alike : public testing::Test {
 protected:
  void each_rank_prints(int ranks, const std::function<std::string(int)>& text) {
    for (int rank = 0; rank < ranks; ++rank)
      add(fmt::format("logs/node{}/rank-{}.log", rank / 2, rank), text(rank));
  }

  void add(const std::string& file, const std::string& text) {
    const Source& source = sources_.emplace_back(source_at(file));
    const int number = static_cast<int>(lines_.size()) + 1;
    lines_.push_back({.number = number, .source = &source, .text = text});
  }

  Strings folded() const {
    std::vector<const Line*> lines;
    lines.reserve(lines_.size());
    for (const Line& line : lines_) lines.push_back(&line);
    Strings rows;
    std::vector<const Line*> covered;
    for (const AlikeLines& each : fold_alike(lines)) {
      rows.push_back(fmt::format("{}: {}", each.label, each.text));
      covered.insert(covered.end(), each.lines.begin(), each.lines.end());
    }
    EXPECT_THAT(covered, testing::UnorderedElementsAreArray(lines));
    return rows;
  }

 private:
  std::deque<Source> sources_;
  std::deque<Line> lines_;
};

TEST_F(Alike, LinesKeepWhatTheyShareAndGiveTheRangeOfTheRest) {
  each_rank_prints(16, [](int rank) {
    return fmt::format("comm {:#x} rank {} at 192.0.2.{} timed out: SeqNum=14 after {}.5 ms",
                       0x7f00 + rank, rank, 90 + rank, 2000 + rank);
  });
  EXPECT_THAT(folded(), ElementsAre("ranks 0-15: comm {…} rank {0..15} at {…} timed out: "
                                    "SeqNum=14 after {2000.5..2015.5} ms"));
}

TEST_F(Alike, ALineWithOtherWordsOrAnotherValueStandsApart) {
  each_rank_prints(16, [](int rank) {
    return rank == 3 ? "lost its peer" : fmt::format("SeqNum={}", rank == 9 ? 13 : 14);
  });
  EXPECT_THAT(folded(), ElementsAre("ranks 0-2,4-8,10-15: SeqNum=14", "rank 3: lost its peer",
                                    "rank 9: SeqNum=13"));
}

TEST_F(Alike, ATimeThatIsFarFromTheOthersStandsApart) {
  each_rank_prints(8,
                   [](int rank) { return fmt::format("waited {} ms", rank == 7 ? 9 : 90 + rank); });
  EXPECT_THAT(folded(), ElementsAre("ranks 0-6: waited {90..96} ms", "rank 7: waited 9 ms"));
}

TEST_F(Alike, ALittleMoreMemoryDoesNotStandApart) {
  each_rank_prints(8, [](int rank) { return rank == 7 ? "holds 17 MiB" : "holds 18 MiB"; });
  EXPECT_THAT(folded(), ElementsAre("ranks 0-7: holds {17..18} MiB"));
}

TEST_F(Alike, EachStepFoldsWithTheSameStepOfTheOtherRanks) {
  for (const int step : {1, 2})
    each_rank_prints(4, [&](int /*rank*/) { return fmt::format("step {}", step); });
  EXPECT_THAT(folded(), ElementsAre("ranks 0-3: step 1", "ranks 0-3: step 2"));
}

TEST_F(Alike, NodesAreNamedAsSlurmNamesThemAndOneFileNeverFoldsWithAnother) {
  for (int node = 0; node < 12; ++node) {
    add(fmt::format("evidence/node{}/ibstat.txt", node), node == 7 ? "Rate:  25" : "Rate: 200");
    if (node % 2 == 0) add(fmt::format("evidence/node{}/env.txt", node), "Rate: 200");
  }
  EXPECT_THAT(folded(), ElementsAre("node[0-6,8-11] ibstat: Rate: 200", "6 nodes env: Rate: 200",
                                    "node7 ibstat: Rate:  25"));
}

TEST_F(Alike, AFewLinesAreLeftAsTheyAre) {
  each_rank_prints(3, [](int /*rank*/) { return "done"; });
  EXPECT_THAT(folded(), ElementsAre("rank 0: done", "rank 1: done", "rank 2: done"));
}

}  // namespace
}  // namespace rankdrill
