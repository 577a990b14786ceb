#include "runner/catalogue/workload_keys.h"

#include <fmt/format.h>

#include "runner/catalogue/availability.h"
#include "runner/catalogue/scenario.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

toml::table rewritten(const std::string& text, const std::string& key) {
  toml::table table = parse_toml(text, "s.toml");
  rewrite_for_workload(table, key);
  return table;
}

TEST(WorkloadKeys, ReplaceValuesMergeTablesAndAddToLists) {
  const std::string text = R"(
    hints = ["a", "b"]
    job = { steps = 1, layers = 2 }
    vary.step = { from = 1, to = 9 }
    sign = [{ means = "both" }]
    [pytorch]
    hints = ["c"]
    job.steps = 3
    vary.step = { rank = "any" }
    sign = [{ means = "own" }])";
  EXPECT_EQ(rewritten(text, "pytorch"), toml::parse(R"(
    hints = ["c"]
    job = { steps = 3, layers = 2 }
    vary.step = { rank = "any" }
    sign = [{ means = "both" }, { means = "own" }])"));
  EXPECT_EQ(rewritten(text, ""), toml::parse(text.substr(0, text.find("[pytorch]"))));
}

TEST(WorkloadKeys, KeepChangeOrLeaveOutATableOfAList) {
  const std::string text = R"(fix = [
    { id = "a", pytorch = false },
    { id = "b", why = "old", job = { x = 1, y = 2 }, pytorch = { why = "new", job.x = 3 } },
    { id = "c", only = "built-in" },
    { id = "d", only = "built-in", pytorch = true }])";
  EXPECT_EQ(rewritten(text, "pytorch"), toml::parse(R"(fix = [
    { id = "b", why = "new", job = { x = 3, y = 2 } },
    { id = "d", only = "built-in" }])"));
  EXPECT_EQ(rewritten(text, "")["fix"].as_array()->size(), 4);
}

TEST(WorkloadKeys, AMistakeUnderOneIsReportedWithItsLine) {
  const std::string text = sample_scenario();
  const auto message = [&](const std::string& added) -> std::string {
    try {
      const Scenario scenario(text + added, "s.toml", {});
    } catch (const BadInput& error) {
      return error.what();
    }
    return "";
  };
  const std::string place = fmt::format("s.toml:{}: ", std::ranges::count(text, '\n') + 2);
  EXPECT_THAT(message("[pytorch]\njob.stepz = 3\n"), HasSubstr(place + "unknown setting 'stepz'"));
  EXPECT_THAT(message("[pytorch]\nhint = []\n"), HasSubstr(place + "unknown key 'hint'"));
}

TEST(WorkloadKeys, AScenarioWithoutOneDoesNotRunOnThatWorkload) {
  const WorkloadProfile job = make_workload({"pytorch"})->profile();
  const auto runs = [&](const std::string& text) {
    const Plan plan = Scenario(text, "s.toml", {}).plan(1, {}, Difficulty::kEasy, job);
    return !unmet_need(plan,
                       job.offers | make_hardware()->offers() | make_cluster_type()->offers());
  };
  EXPECT_FALSE(runs(sample_scenario()));
  EXPECT_TRUE(runs("pytorch = true\n" + sample_scenario()));
}

}  // namespace
}  // namespace rankdrill
