// A debrief states only what happened in its run, and quotes the lines that it describes.
#include "runner/attempt/debrief.h"

#include <re2/re2.h>

#include "base/spelling.h"
#include "runner/catalogue/availability.h"
#include "runner/launcher/diagnostics.h"
#include "tests/support/cli.h"
#include "tests/support/platforms.h"

namespace rankdrill {
namespace {

Evidence evidence_of(const fs::path& folder, const std::map<std::string, std::string>& files) {
  for (const char* name : {"logs", "evidence"}) fs::create_directories(folder / name);
  for (const char* name : {"settings.txt", "metrics.jsonl"}) create_file(folder / name);
  for (const auto& [name, text] : files) {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, text);
  }
  return Evidence(RunPaths{folder});
}

// All that a plan can tell the learner, but for the two passages that are about any job.
std::string account_of(const Plan& plan) {
  std::string text = plan.lessons.explanation + plan.lessons.trap + plan.lessons.together;
  for (const std::string& hint : plan.lessons.hints) text += "\n" + hint;
  for (const Sign& sign : plan.signs) text += "\n" + sign.meaning;
  for (const Option& option : plan.options) text += "\n" + option.why;
  for (const Fix& fix : plan.fixes) text += "\n" + fix.why;
  for (const FollowUp& each : plan.lessons.follow_ups) text += "\n" + each.text;
  return plan.next ? text + "\n" + account_of(*plan.next) : text;
}

TEST(Debrief, QuotesTheLineThatASignDescribesAndPutsAStandingFaultBeforeItsSymptoms) {
  const TempFolder folder;
  const Plan plan = builtin_scenario("slow-link")->plan(489'667, {});
  const Evidence evidence = evidence_of(
      folder / "run",
      {{"logs/node0/rank-0.log",
        "[2026-03-01 10:00:01.000] train: step 1/9 | loss 4.1 | labels 16 | grad norm 1.6 | lr "
        "1e-3 | memory 3.88 MiB | 993 ms, 979 of them in collectives\n"
        "[2026-03-01 10:00:02.000] train: step 3/9 | loss 3.9 | labels 16 | grad norm 1.4 | lr "
        "1e-3 | memory 3.88 MiB | 450 ms, 440 of them in collectives\n"},
       {"evidence/node0/link.txt",
        "[2026-03-01 10:00:09.000] $ ip link\n2: eth0: <UP> mtu 9000 qdisc tbf state UP\n"
        "qdisc tbf 8001: root rate 27Mbit\n Sent 1 bytes (dropped 0, overlimits 41 requeues "
        "0)\n"}});
  Strings quoted;
  for (const TimelineEntry& link : timeline_of(plan, evidence)) {
    if (link.line != nullptr) quoted.push_back(link.line->text);
  }
  EXPECT_THAT(quoted, testing::ElementsAre(HasSubstr("rate 27Mbit"), HasSubstr("overlimits 41"),
                                           HasSubstr("step 3/9")));
}

TEST(Debrief, TakesOnlyABarOutsideBracketsToDivideAPattern) {
  const TempFolder folder;
  const Evidence evidence = evidence_of(folder / "run", {{"logs/n/rank-0.log", "c\nb\nA|\na|\n"}});
  Plan plan = builtin_scenario("healthy")->plan(0, {});
  for (const auto& [pattern, line] : std::map<std::string, std::string>{
           {"(b|c)", "c"}, {"b|c", "b"}, {"x|b|c", "b"}, {"[b|c]", "c"}, {R"((?i)a\||c)", "A|"}}) {
    plan.signs = {{"logs/*", std::make_shared<const RE2>(pattern), Sign::kCause, false, "It."}};
    EXPECT_EQ(timeline_of(plan, evidence).back().line->text, line) << pattern;
  }
}

TEST(Debrief, ForACommandTellsOfNothingThatOnlyTheBuiltInJobHas) {
  const auto commands_for = [](const Plan& plan) {
    const bool is_virtual = needs_of_faults(plan).has(Capability::kVirtualGpus);
    const Platform platform = command_platform(is_virtual ? "virtual" : "own");
    Strings commands = names_of(diagnostics(platform.offers(plan.world)), &Diagnostic::name);
    commands.insert(commands.end(), {"status", "errors", "logs", "search", "dmesg"});
    return commands;
  };
  int plans = 0;
  for (const Scenario& scenario : builtin_scenarios(Scenario::kNoVariant)) {
    for (int seed = 0; seed < scenario.variants; ++seed) {
      const Plan plan = scenario.plan(seed, {}, Difficulty::kEasy, command_profile());
      if (unmet_need(plan, command_platform().offers())) continue;
      ++plans;
      SCOPED_TRACE(scenario.id);
      const std::string account = account_of(plan);
      EXPECT_THAT(account,
                  Not(testing::ContainsRegex("[Ss]tep [0-9]|[0-9] steps|[0-9] ms|watchdog")));
      EXPECT_NE(plan.lessons.trap, "");
      re2::StringPiece rest(account);
      for (std::string word; RE2::FindAndConsume(&rest, R"((?:^|\s)'([a-z-]+)[' ])", &word);)
        EXPECT_THAT(commands_for(plan), testing::Contains(word));
    }
  }
  EXPECT_GT(plans, 40);
}

TEST(Debrief, HasNotesOnEveryCause) {
  for (const Cause& cause : all_causes()) EXPECT_NE(cause.notes.shows, "") << cause.id;
}

TEST(Debrief, NeverCallsTheFaultsOwnInterfaceHarmless) {
  const Scenario scenario = builtin_scenario("wrong-interface").value();
  for (Seed seed = 0; seed < 90; seed += scenario.variants)
    EXPECT_THAT(scenario.plan(seed, {}, Difficulty::kMedium).red_herring,
                Not(HasSubstr("docker0")));
}

TEST_F(CliTest, AUsersScenarioGivesTheirCommandADebriefOfItsOwnRun) {
  write_file(temp / "s.toml",
             sample_scenario({{R"(in = "logs/${victim}/rank-*")", R"(in = "logs/${victim}/*")"}}));
  const std::string script =
      "for n in 0 1 2 3 4 5 6 7; do f={data}/shard-0000$n.bin;"
      "test -f $f || { echo OSError: cannot open $f; exit 1; }; done";
  const Result result = rankdrill({"drill", temp / "s.toml", "--seed", "1", "--difficulty", "hard",
                                   "--cluster", "loopback", "--", "sh", "-c", script},
                                  "reveal\n");
  ASSERT_TRUE(result.status.ok()) << result.out << result.err;
  const std::string debrief = result.out.substr(result.out.find("The cause"));
  EXPECT_THAT(debrief, AllOf(HasSubstr("OSError: cannot open"), HasSubstr("ended with exit code 1"),
                             HasSubstr("The prevention.")));
  for (const char* untrue : {"The explanation.", "The trap.", "built-in", "NCCL_DEBUG"})
    EXPECT_THAT(debrief, Not(HasSubstr(untrue)));
}

TEST_F(CliTest, AHealthyJobOnHardIsNotSaidToHaveNcclsLines) {
  const Result result =
      rankdrill({"drill", "healthy", "--seed", "1", "--difficulty", "hard"}, "reveal\n");
  ASSERT_TRUE(result.status.ok()) << result.out << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("NCCL_DEBUG was unset"), Not(HasSubstr("This is what")),
                                Not(HasSubstr("alarming line")), Not(HasSubstr("search NCCL"))));
  EXPECT_THAT(result.out, testing::ContainsRegex("The communicator is made[^\n]*\n[^\n]*ready"));
}

}  // namespace
}  // namespace rankdrill
