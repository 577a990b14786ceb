#include "runner/catalogue/scenario.h"

#include <set>

#include "tests/support/cli.h"
#include "tests/support/platforms.h"

namespace rankdrill {
namespace {

class ScenarioTest : public testing::Test {
 protected:
  Scenario load(const std::string& text) const {
    write_file(folder / "s.toml", text);
    return Scenario(folder / "s.toml");
  }
  std::string error_in(const std::string& text) const {
    return message_of<BadInput>([&] { load(text); });
  }
  TempFolder folder;
};

TEST_F(ScenarioTest, TheFirstFormatLoads) {
  const Plan plan = load(sample_scenario()).plan(1, {});
  EXPECT_EQ(plan.culprit().node, "node1");
  EXPECT_EQ(plan.world.settings.steps, 12);
  EXPECT_THAT(plan.world.nodes[0].absent_data, IsEmpty());
  EXPECT_THAT(plan.world.nodes[1].absent_data, ElementsAre(ContainsRegex("shard-0000[12].bin")));
  EXPECT_TRUE(plan.find_fix("restage").second->cures);
}

TEST_F(ScenarioTest, AFileSavedOnWindowsLoadsTheSame) {
  const std::string text =
      sample_scenario({{R"("The trap.")", "\"\"\"\nOne\nline.\n\nTwo.\n\"\"\""}});
  std::string windows = "\uFEFF";
  for (const std::string& line : split_lines(text)) windows += line + "\r\n";
  EXPECT_EQ(load(windows).plan(1, {}).lessons.trap, "One line.\n\nTwo.");
}

TEST_F(ScenarioTest, AMistakeIsNamedWithItsLineAndTheNearestSpelling) {
  const std::vector<std::array<std::string, 3>> mistakes = {
      {"difficulty =", "dificulty =",
       "s.toml:5: unknown key 'dificulty'; did you mean 'difficulty'?"},
      {R"(cause = "missing-data")", R"(cause = "mising-data")",
       ":4: unknown cause 'mising-data'; did you mean 'missing-data'?"},
      {R"("failed")", R"("faild")", ":7: unknown outcome value 'faild'; did you mean 'failed'?"},
      {"${job}", "${jbo}", ":8: unknown variable 'jbo'; did you mean 'job'?"},
      {"steps = 12", "stpes = 12", ":16: unknown setting 'stpes'; did you mean 'steps'?"},
      {"steps = 12", "steps = 0", ":16: steps must be a whole number from 1"},
      {"steps = 12", "steps = [1]", ":16: 'steps' must be a string or a number"},
      {"steps = 12", "heads = 5", ":15: heads (5) must divide width"},
      {"steps = 12", "steps = = 12", "s.toml:16: "},
      {"mechanism =", "mechansim =", ":20: unknown key 'mechansim'; did you mean 'mechanism'?"},
      {R"(mechanism = "missing-data")", R"(mechanism = "missing-date")",
       ":20: unknown mechanism 'missing-date'; did you mean 'missing-data'?"},
      {R"(shard = "${shard}")", "shard = 8", ":22: shard must be a whole number from 0 to 7"},
      {R"(shard = "${shard}")", "", ":19: fault has no 'shard'"},
      {R"(node = "all")", R"(node = "node7")", ":49: unknown node 'node7'"},
      {"'ended with", "'(ended with", ":33: not a regular expression"},
      {"cures = true", "cures = false", "no fix cures the job"},
      {R"(id = "smaller-batch")", R"(id = "restage")", ":52: there is already a fix 'restage'"},
      {R"(cause = "gpu-oom")", R"(cause = "missing-data")", ":41: 'missing-data' is offered twice"},
      {R"(shows = "cause")", R"(shows = "symptom")", "needs a [[sign]]"},
      {R"(, "Three.")", "", ":9: a scenario needs three hints"},
      {"format = 1", "format = 2\nnew_key = 1", ":2: this rankdrill reads format 1"},
      {"format = 1", "", "has no 'format'"},
  };
  for (const auto& [before, after, message] : mistakes) {
    EXPECT_THAT(error_in(sample_scenario({{before, after}})), HasSubstr(message));
  }
}

TEST_F(ScenarioTest, AMistakeInACompoundIsNamed) {
  const std::string head = "format = 1\nid = 'two'\ndifficulty = 'easy'\nlesson = 'x'\nstages = ";
  EXPECT_THAT(error_in(head + "['gpu-oom']"), HasSubstr(":5: a compound incident has two stages"));
  EXPECT_THAT(error_in(head + "['gpu-oom', 'disk-ful']"), HasSubstr("did you mean 'disk-full'?"));
  EXPECT_THAT(error_in(head + "['gpu-oom', {scenario = 'disk-full', look = 9}]"),
              HasSubstr("look must be a whole number from 1"));
}

TEST_F(ScenarioTest, AMistakeInAnyVariantIsFoundOnLoading) {
  EXPECT_THAT(error_in(sample_scenario() + "[[look]]\n[[look]]\njob.rendezvous = 'ncl'\n"),
              HasSubstr("did you mean 'nccl'?"));
}

TEST_F(ScenarioTest, FilesPastTheLimitsAreRefused) {
  EXPECT_THAT(error_in(sample_scenario() + std::string(1U << 20U, '#')),
              HasSubstr("limit of 1 MiB"));
  std::string dotted = "a";
  for (int i = 0; i < 200'000; ++i) dotted += ".a";
  for (const std::string& text :
       {dotted + " = 1", "[" + dotted + "]", "a = " + std::string(100'000, '['),
        "a = " + std::string(33, '[') + std::string(33, ']')}) {
    EXPECT_THAT(error_in(text), HasSubstr("limit of 32 levels"));
  }
}

TEST_F(ScenarioTest, AWorkerNeedsASecondNode) {
  EXPECT_THAT(message_of<BadInput>([&] {
                load(sample_scenario()).plan(1, {1, 4});
              }),
              HasSubstr("--nodes 2 or more"));
}

TEST_F(ScenarioTest, OneThatNamesAThirdNodeLoadsOnThree) {
  write_file(folder / "s.toml", sample_scenario({{R"({ node = "worker" })", R"("node2")"}}));
  EXPECT_EQ(Scenario(folder / "s.toml", {3, 1}).plan(1, {3, 1}).culprit().node, "node2");
}

TEST(Culprit, TheOnlyNodeIsAlsoTheWholeJob) {
  EXPECT_TRUE(Culprit{"node0"}.is_named_by({}, roster_of(World({1, 2}, 0))));
  EXPECT_FALSE(Culprit{"node0"}.is_named_by({}, roster_of(World({2, 2}, 0))));
  EXPECT_FALSE(Culprit{}.is_named_by({"node0", 1}, roster_of(World({1, 2}, 0))));
}

TEST(Scenarios, TheSeedFixesTheDrillAndVariesVictimAddressesAndVariant) {
  const Scenario scenario = builtin_scenario("missing-data").value();
  std::set<std::string> victims;
  std::set<std::string> addresses;
  std::set<std::string> fault_descriptions;
  std::set<std::string> meetings;
  for (Seed seed = 1; seed <= 40; ++seed) {
    const Plan plan = scenario.plan(seed, {4, 2});
    EXPECT_EQ(plan.fault_descriptions, scenario.plan(seed, {4, 2}).fault_descriptions);
    victims.insert(plan.culprit().text());
    addresses.insert(plan.world.master().address);
    fault_descriptions.insert(plan.fault_descriptions.at(0));
    meetings.insert(plan.world.settings.rendezvous);
  }
  EXPECT_EQ(victims.size(), 4);
  EXPECT_GT(addresses.size(), 20);
  EXPECT_GT(fault_descriptions.size(), 10);
  EXPECT_EQ(meetings.size(), 2);
}

// torchrun goes by the first node's count of nodes, and never hears of another's.
TEST(Scenarios, ACommandGetsTheWrongWorldSizeOnTheFirstNodeWithEverySeed) {
  const Scenario scenario = builtin_scenario("world-size-mismatch").value();
  std::set<bool> built_in;
  for (Seed seed = 0; seed < 8; ++seed) {
    const auto master_is_wrong = [&](bool command) {
      return scenario
                 .plan(seed, {}, Difficulty::kEasy, command ? command_profile() : WorkloadProfile{})
                 .world.master()
                 .environment.at("WORLD_SIZE") != "4";
    };
    EXPECT_TRUE(master_is_wrong(true)) << seed;
    built_in.insert(master_is_wrong(false));
  }
  EXPECT_EQ(built_in.size(), 2);
}

TEST_F(ScenarioTest, ACommandIsRefusedIfNoVariantSuitsIt) {
  const Scenario scenario = load(sample_scenario() + "[[look]]\nonly = \"built-in\"\n");
  EXPECT_THAT(
      message_of<BadInput>([&] { scenario.plan(1, {}, Difficulty::kEasy, command_profile()); }),
      HasSubstr("needs the built-in job"));
  EXPECT_THAT(error_in(sample_scenario() + "[[look]]\nonly = \"builtin\"\n"),
              HasSubstr("'built-in'"));
}

TEST(Scenarios, EachIsFiledUnderItsFamilyAndPlansOnAnySeedAndLayout) {
  for (const Scenario& scenario : builtin_scenarios()) {
    EXPECT_EQ(scenario.file.stem(), scenario.id);
    EXPECT_EQ(scenario.file.parent_path().filename(),
              scenario.plan(1, {}).next ? "compound" : scenario.cause->family);
    const std::string text = read_file(scenario.file);
    const bool is_tuned = text.find("needs.ranks") != std::string::npos;
    const bool needs_one_leaf = text.find("use-one-leaf") != std::string::npos;
    const Layout largest =
        is_tuned ? Layout{} : Layout{needs_one_leaf ? 15 : Layout::kMostNodes, 2};
    for (Seed seed = 0; seed < 6; ++seed)
      EXPECT_NO_THROW(scenario.plan(UINT32_MAX - seed, largest)) << scenario.id;
  }
}

}  // namespace
}  // namespace rankdrill
