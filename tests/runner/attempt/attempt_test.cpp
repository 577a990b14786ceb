// The rules of a drill, with no front and no job.
#include "runner/attempt/attempt.h"

#include <algorithm>
#include <map>

#include "base/spelling.h"
#include "base/temporary_path.h"
#include "runner/attempt/choices.h"
#include "runner/catalogue/recorded_plan.h"
#include "runner/catalogue/scenario.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

// The plan of tests/data/format-1.toml, with one follow-up: a shard is missing on node1.
class AttemptTest : public testing::Test {
 protected:
  static constexpr const char* kCure = "restage";
  static constexpr const char* kWrongFix = "smaller-batch";

  static Plan sample_plan(Difficulty level = Difficulty::kEasy) {
    const std::string follow_up = R"(
[[question]]
text = "What next?"
option = [{ text = "This", right = true, why = "So." }, { text = "That", right = false, why = "No." }]
)";
    return Scenario(sample_scenario() + follow_up, "sample", {}).plan(1, {2, 1}, level);
  }

  Attempt investigating(AttemptRules rules = {}) const {
    Attempt attempt(plan, rules);
    attempt.note_job_ran(0);
    return attempt;
  }

  Attempt committed(AttemptRules rules = {}) const {
    Attempt attempt = investigating(rules);
    attempt.commit(right, 0);
    return attempt;
  }

  int place_of(const std::string& fix) const {
    const std::vector<const Fix*> offered = offered_fixes(plan);
    return static_cast<int>(std::ranges::find(offered, fix, &Fix::id) - offered.begin());
  }

  static std::string refusal(const Attempt& attempt, LearnerAction action) {
    return message_of<NotAllowed>([&] { attempt.require(action); });
  }

  Plan plan = sample_plan();
  Diagnosis right{
      plan.cause,
      {.node = "node1"},
      Citation{.file = "logs/node1/rank-1.log", .text = "cannot open /data/shard-00001.bin"}};
};

TEST_F(AttemptTest, GoesFromTheAlertToTheReveal) {
  Attempt attempt(plan);
  const auto position = [&] { return std::pair(attempt.stage(), attempt.next_step()); };
  EXPECT_EQ(position(), std::pair(AttemptStage::kAlerted, NextStep::kWaitForJob));
  attempt.note_job_ran(0);
  EXPECT_EQ(position(), std::pair(AttemptStage::kInvestigating, NextStep::kDiagnose));
  attempt.commit(right, 0);
  EXPECT_EQ(position(), std::pair(AttemptStage::kCommitted, NextStep::kFix));
  EXPECT_EQ(attempt.choose_fix(place_of(kCure))->id, kCure);
  attempt.note_fix_result(FixResult::kJobCompletes);
  EXPECT_EQ(position(), std::pair(AttemptStage::kFixing, NextStep::kFollowUp));
  EXPECT_EQ(attempt.next_follow_up().text, "What next?");
  attempt.answer_follow_up(1);
  EXPECT_EQ(position(), std::pair(AttemptStage::kFixing, NextStep::kDebrief));
  attempt.reveal();
  EXPECT_EQ(position(), std::pair(AttemptStage::kRevealed, NextStep::kDebrief));
  EXPECT_EQ(attempt.state().grade, (Grade{"sample-drill", "missing-data", 100, false}));
}

TEST_F(AttemptTest, RefusesWhatIsOutOfTurnAndThenChangesNothing) {
  Attempt alerted(plan);
  EXPECT_THROW(alerted.commit(right, 0), NotAllowed);
  EXPECT_THROW(alerted.take_hint(0), NotAllowed);
  EXPECT_EQ(refusal(alerted, LearnerAction::kRerun), "the job has not run yet");
  EXPECT_EQ(alerted.state(), AttemptState{});

  Attempt undecided = investigating();
  EXPECT_THROW(undecided.choose_fix(0), NotAllowed);
  EXPECT_THROW(undecided.answer_follow_up(0), NotAllowed);
  EXPECT_EQ(undecided.state(), AttemptState{});

  Attempt decided = committed();
  const AttemptState before = decided.state();
  EXPECT_THROW(decided.commit({&find_cause("gpu-oom"), {}, {}}, 0), NotAllowed);
  EXPECT_THROW(decided.take_hint(0), NotAllowed);
  for (const int index : {-1, 2}) {
    EXPECT_THROW(decided.choose_fix(index), BadInput);
    EXPECT_THROW(decided.answer_follow_up(index), BadInput);
  }
  EXPECT_EQ(decided.state(), before);
}

TEST_F(AttemptTest, AHintIsPaidForOnceAndAReleasedOneIsFree) {
  Attempt attempt = investigating();
  EXPECT_THROW(attempt.take_hint(1), NotAllowed);
  attempt.take_hint(0);
  attempt.take_hint(0);
  attempt.release_hints(2);
  attempt.take_hint(1);
  attempt.release_hints(1);
  EXPECT_THAT(attempt.hints(), ElementsAre("One.", "Two."));
  attempt.take_hint(2);
  EXPECT_THROW(attempt.take_hint(3), NotAllowed);
  EXPECT_EQ(attempt.score().total, 0);
  attempt.commit(right, 0);
  EXPECT_EQ(attempt.score().total, 80 - 2 * kHintCost);

  EXPECT_THAT(refusal(investigating({.hints_on_request = false}), LearnerAction::kTakeHint),
              HasSubstr("the instructor releases"));
}

TEST_F(AttemptTest, ScoresEachPartOfADiagnosis) {
  const auto points = [&](const Diagnosis& diagnosis) {
    Attempt attempt = investigating();
    attempt.commit(diagnosis, 0);
    return attempt.score().total;
  };
  const Cause* wrong = &find_cause("gpu-oom");
  const Citation symptom{.file = "logs/node1/launcher.log", .text = "ended with exit code 1"};
  EXPECT_EQ(points({plan.cause, {}, {}}), 45);
  EXPECT_EQ(points({wrong, {.node = "node1"}, {}}), 15);
  EXPECT_EQ(points({wrong, Culprit::parse("rank 1", plan.roster()), {}}), 15);
  EXPECT_EQ(points({wrong, {.node = "node0"}, right.line}), 20);
  EXPECT_EQ(points({wrong, {}, symptom}), 5);
  EXPECT_EQ(points({wrong, {}, Citation{.file = "logs/node0/rank-0.log", .text = "step 1"}}), 0);
  plan.equivalents = {wrong};
  EXPECT_EQ(points({wrong, {}, {}}), 45);
}

TEST_F(AttemptTest, CountsALineThatAnotherDiagnosticOfTheNodePrintsToo) {
  const TempFolder run;
  const RunPaths paths{run.path()};
  fs::create_directories(paths.logs());
  for (const fs::path& file : {paths.settings(), paths.metrics()}) write_file(file, "");
  for (const char* file : {"node1/files.txt", "node1/disks.txt", "node0/disks.txt"}) {
    const fs::path path = paths.evidence() / file;
    fs::create_directories(path.parent_path());
    write_file(path, right.line.value().text + "\n");
  }
  plan.signs.front().files = "evidence/node1/files.txt";
  const Evidence evidence(paths);
  std::map<std::string, int> points;
  for (const Line& line : evidence.lines()) {
    Attempt attempt = investigating();
    attempt.commit({&find_cause("gpu-oom"), {}, citation_of(line, evidence, 0)}, 0);
    points[line.source->path] = attempt.score().total;
  }
  EXPECT_EQ(points, (std::map<std::string, int>{{"evidence/node0/disks.txt", 0},
                                                {"evidence/node1/disks.txt", 20},
                                                {"evidence/node1/files.txt", 20}}));
}

TEST_F(AttemptTest, TimesTheDiagnosisFromWhenTheEvidenceWasThere) {
  const auto seconds = [&](std::int64_t began_ms, std::int64_t job_ran_ms) {
    Attempt attempt(plan, {}, {.began_ms = began_ms});
    attempt.note_job_ran(job_ran_ms);
    attempt.commit(right, 10'000);
    return attempt.state().answer.value().seconds;
  };
  EXPECT_EQ(seconds(1000, 2500), 7.5);
  EXPECT_EQ(seconds(6000, 2500), 4);  // The job was another team's, and had already run.
}

TEST_F(AttemptTest, AsksForFixesUntilOneWorksAndScoresTheFirst) {
  Attempt attempt = committed();
  attempt.choose_fix(place_of(kWrongFix));
  attempt.note_fix_result(FixResult::kStillFails);
  EXPECT_EQ(attempt.next_step(), NextStep::kFix);
  attempt.choose_fix(place_of(kCure));
  attempt.note_fix_result(FixResult::kJobCompletes);
  EXPECT_TRUE(attempt.is_fixed());
  EXPECT_EQ(attempt.score().total, 80);
}

TEST_F(AttemptTest, AFixThatCannotBeRunStillCounts) {
  Attempt attempt = committed();
  attempt.choose_fix(place_of(kCure));
  attempt.note_fix_result(FixResult::kCouldNotRun);
  EXPECT_FALSE(attempt.is_fixed());
  EXPECT_EQ(attempt.next_step(), NextStep::kFollowUp);
  EXPECT_EQ(attempt.score().total, 100);
}

TEST_F(AttemptTest, ARepairByHandIsScoredOnlyIfItComesFirst) {
  Attempt early = investigating();
  early.note_hand_repair(FixResult::kJobCompletes);
  EXPECT_EQ(early.next_step(), NextStep::kDiagnose);
  early.commit(right, 0);
  EXPECT_EQ(early.next_step(), NextStep::kFollowUp);
  EXPECT_EQ(early.score().total, 100);

  Attempt late = committed();
  late.choose_fix(place_of(kWrongFix));
  late.note_hand_repair(FixResult::kJobCompletes);
  EXPECT_TRUE(late.is_fixed());
  EXPECT_EQ(late.score().total, 80);
}

TEST_F(AttemptTest, ASecondFaultIsDueOnlyWhileItIsThereAndNothingIsRevealed) {
  Attempt attempt = committed();
  attempt.note_fix_result(FixResult::kUncoversNextFault);
  attempt.note_fix_result(FixResult::kStillFails);
  EXPECT_TRUE(attempt.has_uncovered_next_fault());
  attempt.note_hand_repair(FixResult::kJobCompletes);
  EXPECT_FALSE(attempt.has_uncovered_next_fault());
  attempt.reveal();
  attempt.note_fix_result(FixResult::kUncoversNextFault);
  EXPECT_FALSE(attempt.has_uncovered_next_fault());
}

TEST_F(AttemptTest, AnExamHasNoHintsOrFollowUpsAndNotesOneFix) {
  EXPECT_EQ(refusal(investigating({.exam = true}), LearnerAction::kTakeHint),
            "an exam has no hints");
  Attempt attempt = committed({.exam = true});
  attempt.release_hints(1);
  EXPECT_THAT(attempt.hints(), IsEmpty());
  EXPECT_EQ(attempt.choose_fix(place_of(kCure)), nullptr);
  EXPECT_EQ(refusal(attempt, LearnerAction::kChooseFix), "an exam takes one fix");
  EXPECT_EQ(attempt.next_step(), NextStep::kDebrief);
  attempt.reveal();
  EXPECT_NE(attempt.choose_fix(place_of(kWrongFix)), nullptr);
  EXPECT_EQ(attempt.score().total, 100);
}

TEST_F(AttemptTest, GivingUpIsGradedAndLeavingIsOnlyAfterADiagnosis) {
  Attempt attempt = investigating();
  attempt.leave();
  EXPECT_EQ(attempt.stage(), AttemptStage::kInvestigating);
  attempt.reveal();
  EXPECT_EQ(attempt.state().grade.value().points, 0);
  EXPECT_THROW(attempt.commit(right, 0), NotAllowed);
  EXPECT_NE(attempt.choose_fix(place_of(kCure)), nullptr);
  EXPECT_EQ(attempt.score().total, 0);

  Attempt diagnosed = committed();
  diagnosed.leave();
  EXPECT_EQ(diagnosed.state().grade.value().points, 80);
}

TEST_F(AttemptTest, AJobThatNeverRanIsNotGraded) {
  Attempt attempt(plan);
  attempt.reveal();
  EXPECT_EQ(attempt.stage(), AttemptStage::kRevealed);
  EXPECT_EQ(attempt.state().grade, std::nullopt);
  EXPECT_FALSE(attempt.can(LearnerAction::kChooseFix));
}

TEST_F(AttemptTest, ResumesFromItsStateEvenIfItsRunAndAFixAreGone) {
  AttemptState state = committed().state();
  state.fixes = {"a-fix-of-an-earlier-release", kCure};
  Attempt resumed(plan, {}, state);
  EXPECT_EQ(resumed.stage(), AttemptStage::kFixing);
  resumed.reveal();
  EXPECT_EQ(resumed.state().grade.value().points, 100);
}

TEST_F(AttemptTest, IsStillGradedIfTheCauseThatItNamedHasBeenRemoved) {
  AttemptState state = committed().state();
  state.answer.value().cause = "a-cause-that-the-site-removed";
  Attempt resumed(plan, {}, state);
  resumed.reveal();
  EXPECT_EQ(resumed.state().grade.value().points, 35);
}

TEST_F(AttemptTest, OnlyAnIdOrATitleNamesACauseWithoutConfirming) {
  const Plan hard = sample_plan(Difficulty::kHard);
  const Attempt attempt(hard);
  EXPECT_EQ(attempt.match_cause("gpu-oom").exact, &find_cause("gpu-oom"));
  EXPECT_EQ(attempt.match_cause(hard.cause->title).exact, hard.cause);
  const CauseMatch loose = attempt.match_cause("a shard is missing on that node");
  EXPECT_EQ(loose.exact, nullptr);
  EXPECT_THAT(loose.candidates, testing::Contains(hard.cause));
  EXPECT_THAT(attempt.match_cause("gremlins").candidates, IsEmpty());
}

TEST_F(AttemptTest, ARecordingRunsNothingAndIsScoredWithoutAFix) {
  const Plan recorded = read_recorded_plan(
      read_file(RANKDRILL_SOURCE_DIR "/tests/data/recording-format-1/answer.toml"), "a recording",
      Difficulty::kEasy);
  Attempt attempt(recorded);
  attempt.note_job_ran(0);
  attempt.commit({recorded.cause, recorded.culprit(), {}}, 0);
  for (const LearnerAction action :
       {LearnerAction::kUseNodes, LearnerAction::kRerun, LearnerAction::kChooseFix})
    EXPECT_THAT(refusal(attempt, action), HasSubstr("this is a recording"));
  EXPECT_EQ(attempt.next_step(), NextStep::kDebrief);
  EXPECT_THAT(names_of(attempt.score().parts, &ScorePart::name),
              ElementsAre("cause", "culprit", "line", "hints"));
  EXPECT_EQ(attempt.score().total, 75);
}

}  // namespace
}  // namespace rankdrill
