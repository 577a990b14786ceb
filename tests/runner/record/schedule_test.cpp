// Simulated learners. Every draw is seeded, so the shares below are the same on each run.
#include "runner/record/schedule.h"

#include <set>

#include "runner/causes/look_alikes.h"
#include "runner/record/repetition.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

using History = std::vector<HistoryEntry>;

void add_answer(History& history, std::string_view cause, std::string_view said) {
  history.push_back({.scenario = std::string(cause),
                     .seed = static_cast<Seed>(history.size()),
                     .cause = std::string(cause),
                     .said = std::string(said)});
}

class ScheduleTest : public testing::Test {
 protected:
  static constexpr int kLearners = 300;

  ScheduleTest() {
    for (const Scenario& each : scenarios) {
      if (each.id == each.cause->id) candidates.push_back({each.cause, each.difficulty});
    }
  }

  // One drill, which the learner gets right with this chance.
  const Cause& play(History& history, double skill = 1) {
    const Cause& cause = draw_cause(candidates, Mastery(history), random);
    add_answer(history, cause.id, random.uniform() <= skill ? cause.id : "");
    return cause;
  }

  // How often each cause comes next.
  std::map<std::string_view, double> shares_after(const History& history) {
    constexpr int kDraws = 4000;
    const Mastery mastery(history);
    std::map<std::string_view, double> shares;
    for (int i = 0; i < kDraws; ++i)
      shares[draw_cause(candidates, mastery, random).id] += 1.0 / kDraws;
    return shares;
  }

  const std::vector<Scenario> scenarios = builtin_scenarios();
  std::vector<CauseCandidate> candidates;
  Random random{1, "learners"};
};

TEST(Mastery, ARightAnswerMovesUpAndAMissGoesBackToTheFirst) {
  History history;
  std::vector<int> mastery;
  for (const char* said : {"gpu-oom", "gpu-oom", "", "gpu-oom", "gpu-oom", "gpu-oom", "gpu-oom",
                           "gpu-oom", "disk-full"}) {
    add_answer(history, "gpu-oom", said);
    mastery.push_back(Mastery(history).of(find_cause("gpu-oom")).box);
  }
  EXPECT_THAT(mastery, ElementsAre(2, 3, 1, 2, 3, 4, 5, 5, 1));
}

TEST(Mastery, PlayingTheSameSeedAgainProvesNothing) {
  History history;
  add_answer(history, "gpu-oom", "");
  history.push_back(history[0]);
  history[1].said = "gpu-oom";
  EXPECT_EQ(Mastery(history).of(find_cause("gpu-oom")).box, CauseMastery::kMissed);
}

TEST_F(ScheduleTest, ANewLearnerStartsWithEasyOnesAndInTimeMeetsThemAll) {
  const auto shares = shares_after({});
  double easy = 0;
  for (const auto& [cause, difficulty] : candidates) {
    if (difficulty == Difficulty::kEasy) easy += shares.at(cause->id);
  }
  EXPECT_GT(easy, 0.99);

  for (int learner = 0; learner < 10; ++learner) {
    History history;
    while (history.size() < all_causes().size() * 5 / 2) play(history);
    EXPECT_EQ(Mastery(history).seen().size(), all_causes().size());
  }
}

TEST_F(ScheduleTest, AMissComesBackSoonButAtNoFixedPlace) {
  std::map<int, int> returns_at;
  for (int learner = 0; learner < kLearners; ++learner) {
    History history;
    const Cause& missed = play(history, 0);
    int place = 1;
    while (&play(history) != &missed) ++place;
    ++returns_at[place];
  }
  int soon = 0;
  for (const auto& [place, count] : returns_at) {
    soon += place <= 10 ? count : 0;
    EXPECT_LT(count, 0.3 * kLearners) << place;
  }
  EXPECT_GT(soon, 0.88 * kLearners);
}

TEST_F(ScheduleTest, AMissComesBesideItsLookAlikesAndWhatItWasTakenFor) {
  History history;
  add_answer(history, "mtu-blackhole", "disk-full");
  for (const char* cause : {"gpu-oom", "time-limit", "healthy"}) add_answer(history, cause, cause);
  auto shares = shares_after(history);
  double others = shares["disk-full"];
  for (const char* cause : {"link-down", "collective-size-mismatch", "firewall-data-ports"}) {
    EXPECT_GT(shares[cause], 0.03) << cause;
    EXPECT_GT(shares["disk-full"], shares[cause]);
    others += shares[cause];
  }
  EXPECT_GT(shares["mtu-blackhole"], 0.2);
  EXPECT_GT(others, shares["mtu-blackhole"]);
}

// Picking blindly among four options wins a quarter.
TEST_F(ScheduleTest, AnsweringWithAnEarlierMissIsMoreOftenWrongThanRight) {
  int guesses = 0;
  int wins = 0;
  for (int learner = 0; learner < 30; ++learner) {
    History history;
    while (history.size() < 60) {
      const Mastery mastery(history);
      const Cause& cause = play(history, 0.75);
      CauseGroup offered = random.pick(wide_groups_of(cause));
      std::erase_if(offered, [&](const Cause* each) {
        return mastery.of(*each).box != CauseMastery::kMissed;
      });
      if (offered.empty()) continue;
      ++guesses;
      wins += random.pick(offered) == &cause ? 1 : 0;
    }
  }
  EXPECT_LT(wins, 0.5 * guesses);
}

TEST_F(ScheduleTest, MasteredCausesComeBackRarely) {
  History history;
  const std::size_t half = all_causes().size() / 2;
  for (std::size_t i = 0; i < 2 * half; ++i)
    add_answer(history, all_causes()[i % half].id, all_causes()[i % half].id);
  // Long enough ago for them to be due.
  for (int i = 0; i < 100; ++i) add_answer(history, "retired", "retired");
  auto shares = shares_after(history);
  double mastered = 0;
  for (std::size_t i = 0; i < half; ++i) mastered += shares[all_causes()[i].id];
  EXPECT_THAT(mastered, AllOf(testing::Gt(0.02), testing::Lt(0.2)));
}

TEST_F(ScheduleTest, TheNextDrillHasANewSeedAndCanRun) {
  const Platform gpus{.hardware = make_hardware({"gpu"})};
  const DrillTarget target{{}, gpus};
  for (Seed seed = 0; seed < 4; ++seed) {
    History history;
    add_answer(history, "ecc-error", "");  // It needs the virtual GPU.
    std::set<std::pair<std::string, Seed>> had;
    while (history.size() < 8) {
      const Selection next = next_drill(scenarios, history, seed, target);
      EXPECT_TRUE(had.emplace(next.scenario.id, next.seed).second);
      EXPECT_NE(next.scenario.id, "ecc-error");
      add_answer(history, next.scenario.cause->id, "");
      history.back().seed = next.seed;
    }
  }
  const std::vector<Scenario> two_nodes = {builtin_scenario("firewall-data-ports").value()};
  EXPECT_THROW(next_drill(two_nodes, {}, 1, {{1, 2}, gpus}), BadInput);
}

TEST_F(ScheduleTest, ACompoundIncidentWaitsUntilBothItsCausesAreKnown) {
  const std::vector<Scenario> pair = {builtin_scenario("gpu-oom").value(),
                                      builtin_scenario("batch-then-ecc").value()};
  const Platform platform;
  const auto picked_after = [&](const History& history) {
    std::set<std::string> ids;
    for (Seed seed = 0; seed < 8; ++seed)
      ids.insert(next_drill(pair, history, seed, {{}, platform}).scenario.id);
    return ids;
  };
  History history;
  add_answer(history, "gpu-oom", "gpu-oom");
  EXPECT_THAT(picked_after(history), ElementsAre("gpu-oom"));
  add_answer(history, "ecc-error", "ecc-error");
  EXPECT_THAT(picked_after(history), ElementsAre("batch-then-ecc", "gpu-oom"));
}

}  // namespace
}  // namespace rankdrill
