// The same answers, about the same run, leave the same record through the terminal and the room.
#include <fmt/format.h>

#include <algorithm>

#include "runner/attempt/choices.h"
#include "runner/record/history.h"
#include "runner/room/rules/admission.h"
#include "runner/room/rules/team_actions.h"
#include "runner/room/storage/room_store.h"
#include "runner/run/run_folder.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

struct ScriptedAnswers {
  std::string name;
  int hints;
  std::string cause;  // Empty to give up.
  std::string culprit, line;
  Strings fixes;
  int points;
};

class BothFronts : public CliTest, public testing::WithParamInterface<ScriptedAnswers> {
 protected:
  // Returns its run folder.
  fs::path play_in_terminal(const ScriptedAnswers& answers) {
    std::string typed;
    for (int hint = 0; hint < answers.hints; ++hint) typed += "hint\n";
    if (!answers.cause.empty())
      typed += fmt::format("diagnose\n{}\n{}\n{}\n", answers.cause, answers.culprit, answers.line);
    for (const std::string& fix : answers.fixes) typed += fix + "\n";
    write_file(temp / "s.toml", sample_scenario());
    const Result result = rankdrill(
        {"drill", temp / "s.toml", "--gpus-per-node", "1", "--seed", "1"}, typed + "reveal\n");
    EXPECT_TRUE(result.status.ok()) << result.out << result.err;
    return fs::directory_iterator(runs_folder())->path();
  }

  // The room is handed the terminal's run, and runs no job of its own.
  static void play_in_room(const ScriptedAnswers& answers, const fs::path& run,
                           Database& database) {
    room::Room room({.id = "room",
                     .gpus_per_node = 1,
                     .rounds = 1,
                     .picks = {{.source = sample_scenario(), .seed = 1, .offsets = {0}}}});
    admit(room, {.name = "Ada"});
    room.start();
    room.complete_run(0, run.filename(), 0, FixResult::kStillFails);

    const room::TeamActions actions{room, room.teams[0], room.teams[0].work[0], "Ada"};
    for (int hint = 0; hint < answers.hints; ++hint) actions.take_hint(hint);
    if (!answers.cause.empty())
      actions.diagnose(answers.cause, answers.culprit, line_with(answers.line, run));
    const Strings offered = texts_of(offered_fixes(*room.plan(0)));
    for (const std::string& fix : answers.fixes) {
      actions.try_fix(static_cast<int>(std::ranges::find(offered, fix) - offered.begin()));
      room.complete_run(actions.work.runs.back(), "a-rerun", 0, FixResult::kStillFails);
    }
    room.reveal();
    room::RoomStore(database).save(room, {.state = true, .teams = {0}, .grades = true});
  }

  static std::optional<Citation> line_with(const std::string& text, const fs::path& run) {
    if (text == "skip") return std::nullopt;
    const Evidence evidence({run}, read_address_map({run}));
    for (const Line& line : evidence.lines()) {
      if (line.text.find(text) != std::string::npos) return citation_of(line, evidence, 0);
    }
    return std::nullopt;
  }

  static auto outcome_for(Database& database, const std::string& learner) {
    const HistoryEntry row = history_of(database, learner).at(0);
    return std::tuple(row.points, row.hints, row.scenario, row.seed, row.level, row.cause, row.said,
                      row.exam, row.seconds.has_value());
  }
};

TEST_P(BothFronts, ScoreAndRecordTheSameAnswersAlike) {
  const fs::path run = play_in_terminal(GetParam());
  Database database(Database::usual_file());
  play_in_room(GetParam(), run, database);
  EXPECT_EQ(outcome_for(database, ""), outcome_for(database, "Ada"));
  EXPECT_EQ(std::get<0>(outcome_for(database, "Ada")), GetParam().points);
}

INSTANTIATE_TEST_SUITE_P(
    Attempt, BothFronts,
    testing::Values(
        ScriptedAnswers{
            "AllRight", 0, "missing-data", "node1", "cannot open", {"Copy the data again"}, 100},
        ScriptedAnswers{"HintsAndAWrongFixFirst",
                        2,
                        "missing-data",
                        "rank 1",
                        "skip",
                        {"Halve the batch", "Copy the data again"},
                        40},
        ScriptedAnswers{"OnlyASymptom", 0, "gpu-oom", "job", "rank 1 ended with exit", {}, 5},
        ScriptedAnswers{"GivenUp", 1, "", "", "", {}, 0}),
    [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace rankdrill
