#include "runner/catalogue/scenario.h"
#include "runner/catalogue/selection.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

using nlohmann::json;

TEST_F(CliTest, RunWritesTheRunFolder) {
  const fs::path out = temp / "run";
  const Result result = rankdrill({"run", "missing-data", "--seed", "4", "--json", "--out", out});
  ASSERT_TRUE(result.status.ok()) << result.err;
  const json run = json::parse(result.out);
  EXPECT_EQ(run, json_of(out / "run.json"));
  for (const auto& [key, value] : std::map<std::string, json>{{"format", 1},
                                                              {"outcome", "failed"},
                                                              {"device", "virtual"},
                                                              {"cluster", "sandbox"},
                                                              {"nodes", 2},
                                                              {"world_size", 4}}) {
    EXPECT_EQ(run.at(key), value) << key;
  }
  EXPECT_THAT(run.at("nccl_version").get<std::string>(), ContainsRegex(R"(^2\.[0-9]+\.[0-9]+$)"));
  EXPECT_GT(run.at("first_step_seconds"), 0);
  EXPECT_GT(run.at("seconds"), run.at("first_step_seconds"));

  for (const char* file :
       {"logs/node0/rank-1.log", "logs/node1/rank-2.log", "logs/node1/launcher.log",
        "logs/node1/kernel.log", "evidence/node0/sockets.txt"}) {
    EXPECT_TRUE(fs::exists(out / file)) << file;
  }
  const Strings metrics = split_lines(read_file(out / "metrics.jsonl"));
  EXPECT_EQ(metrics.size(), 4 * run["ranks"][0]["steps"].get<int>());
  for (const char* key : {"rank", "step", "loss", "grad_norm", "peak_bytes", "step_ms"}) {
    EXPECT_TRUE(json::parse(metrics.at(0)).at(key).is_number()) << key;
  }

  EXPECT_EQ(fs::status(out / "answer.json").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  const json answer = json_of(out / "answer.json");
  EXPECT_EQ(answer.at("scenario"), "missing-data");
  EXPECT_EQ(answer.at("cause"), "missing-data");
  EXPECT_EQ(answer.at("seed"), 4);
  EXPECT_EQ(answer.at("reproduced"), true);
  EXPECT_EQ(answer.at("culprit"), json::parse(R"({"node": "node1", "rank": null})"));
  EXPECT_EQ(answer.at("fixes").at(0), json::parse(R"({"id": "restage-data", "cures": true})"));
  EXPECT_EQ(answer.at("timeline").at(0).at("kind"), "fault");
  const json cause = answer.at("timeline").at(1);
  EXPECT_THAT(split_lines(read_file(out / cause.at("file").get<std::string>()))
                  .at(cause.at("line").get<int>() - 1),
              HasSubstr("No such file"));
}

TEST_F(CliTest, ANaNLossIsDegradedAndStillValidJson) {
  const fs::path out = run({"learning-rate-too-high", "--seed", "3"});
  EXPECT_EQ(json_of(out / "run.json")["outcome"], "degraded");
  EXPECT_TRUE(
      json::parse(split_lines(read_file(out / "metrics.jsonl")).back()).at("loss").is_null());
}

TEST_F(CliTest, AnyOutcomeAfterAChangeIsASuccessOfTheTool) {
  EXPECT_EQ(json_of(run({"gpu-oom", "--set", "micro_batch=2", "--set", "steps=3"}) /
                    "run.json")["outcome"],
            "completed");
  const json broken = json_of(run({"healthy", "--set", "gpu_memory_mib=1"}) / "run.json");
  EXPECT_EQ(broken["outcome"], "failed");
  EXPECT_TRUE(broken.at("first_step_seconds").is_null());
}

TEST_F(CliTest, ASitesSettingsDoNotReachTheJob) {
  setenv("NCCL_SOCKET_IFNAME", "ib7", 1);
  const fs::path out = run({"healthy", "--set", "steps=2"});
  unsetenv("NCCL_SOCKET_IFNAME");
  EXPECT_EQ(json_of(out / "run.json")["outcome"], "completed");
}

TEST_F(CliTest, ListGivesEveryScenario) {
  const json list = json::parse(rankdrill({"list", "--json"}).out);
  ASSERT_EQ(list.size(), builtin_scenarios().size());
  for (const json& each : list) {
    EXPECT_TRUE(fs::exists(each.at("file").get<std::string>()));
    for (const char* key : {"id", "cause", "family", "difficulty"})
      EXPECT_TRUE(each.at(key).is_string());
  }
}

TEST_F(CliTest, DoctorFindsThisMachineReadyButNotWithABadNccl) {
  const Result ready = rankdrill({"doctor", "--json"});
  EXPECT_TRUE(ready.status.ok());
  EXPECT_EQ(json::parse(ready.out).at("ready"), true);
  const Result unready = rankdrill({"doctor", "--nccl", FUTURE_NCCL});
  EXPECT_EQ(unready.status.code, 3);
  EXPECT_THAT(unready.out, HasSubstr("pip install"));
}

// Two causes are named after the states in which Slurm reports them.
std::string without_slurms_lines(const std::string& transcript) {
  std::string rest;
  for (const std::string& line : split_lines(transcript)) {
    const Strings words = split_words(line);
    if (words.size() < 2 || words[1] != kLoginNode) rest += line + "\n";
  }
  return rest;
}

// verify checks the files of every look. This checks what the screen adds to them, and that
// each fault shows on the newest NCCL, or the drill would not exit 0. With a run of every drill at
// hand, it also checks that triage needs no more than a learner has.
TEST_F(CliTest, NothingNamesTheAnswerAndTriageFindsIt) {
  for (const Scenario& scenario : scenarios_to_draw_from(builtin_scenarios(), {})) {
    const std::string code(trim(rankdrill({"code", scenario.id, "--seed", "2"}).out));
    const Result result = rankdrill({"drill", "--code", code, "--nccl", wheel("2.30")},
                                    "help\npage\nstatus\nsearch .\nplot\nhint\nhint\nhint\nquit\n");
    ASSERT_TRUE(result.status.ok()) << result.out << result.err;
    EXPECT_THAT(lowercase(without_slurms_lines(result.out) + result.err + code),
                AllOf(HasSubstr("starting 2 ranks of 4"), Not(HasSubstr(scenario.id)),
                      Not(HasSubstr(lowercase(scenario.cause->title)))));
  }
  for (const auto& entry : fs::recursive_directory_iterator(temp / "home")) {
    const bool visible = entry.is_regular_file() && entry.path().filename() != "answer.json" &&
                         entry.path().parent_path().filename() != kLoginNode;
    const std::string text = entry.path().string() + (visible ? read_file(entry.path()) : "");
    static const std::vector<Scenario> scenarios = builtin_scenarios();
    for (const Scenario& scenario : scenarios)
      EXPECT_THAT(text, Not(HasSubstr(scenario.id))) << entry.path();
  }

  std::size_t firsts = 0;
  for (const auto& run : fs::directory_iterator(temp / "home/runs")) {
    const std::string cause = json_of(run.path() / "answer.json").at("cause");
    fs::remove(run.path() / "answer.json");
    Strings found = causes_in({run.path()});
    found.resize(3);
    EXPECT_THAT(found, testing::Contains(cause));
    firsts += found.front() == cause ? 1 : 0;
  }
  EXPECT_GE(10 * firsts, 9 * scenarios_to_draw_from(builtin_scenarios(), {}).size());
}

}  // namespace
}  // namespace rankdrill
