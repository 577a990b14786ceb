// What must hold across the built-in scenarios, for a drill to be answerable only from its
// evidence.
#include "runner/catalogue/catalogue.h"

#include <map>
#include <ranges>
#include <set>

#include "runner/catalogue/alerts.h"
#include "runner/catalogue/availability.h"
#include "runner/catalogue/options.h"
#include "runner/causes/look_alikes.h"
#include "runner/run/run.h"
#include "runner/workload/registry.h"
#include "sim/train/base_model.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

CauseGroup causes_of(const std::vector<Option>& options) {
  CauseGroup causes;
  for (const Option& option : options) causes.push_back(option.cause);
  std::ranges::sort(causes);
  return causes;
}

WorkloadProfile pytorch_profile() { return make_workload({"pytorch"})->profile(); }

bool needs_pytorch(const CauseGroup& group) {
  return std::ranges::any_of(group, &Cause::needs_pytorch);
}

TEST(BuiltIn, EveryCauseHasAScenarioThatOffersItsLookAlikes) {
  EXPECT_EQ(all_causes().size(), 79);
  for (const Cause& cause : all_causes()) {
    const auto scenario = builtin_scenario(std::string(cause.id));
    ASSERT_TRUE(scenario) << cause.id;
    EXPECT_EQ(scenario->cause, &cause);
    for (const CauseGroup& group : wide_groups_of(cause)) {
      const Plan plan = scenario->plan(
          1, {}, Difficulty::kEasy, needs_pytorch(group) ? pytorch_profile() : WorkloadProfile{});
      EXPECT_THAT(causes_of(plan.options), testing::IsSupersetOf(group)) << cause.id;
    }
  }
  EXPECT_GE(
      std::ranges::count_if(builtin_scenarios(),
                            [](const Scenario& each) { return each.plan(1, {}).next != nullptr; }),
      6);
}

TEST(BuiltIn, TheBuiltInJobNeitherRunsNorOffersACauseThatNeedsPyTorch) {
  for (const Scenario& scenario : builtin_scenarios(Scenario::kNoVariant)) {
    const Plan plan = scenario.plan(1, {});
    const bool expected = scenario.cause->needs_pytorch;
    EXPECT_EQ(needs_of_faults(plan).has(Capability::kPyTorch), expected) << scenario.id;
    EXPECT_EQ(needs_pytorch(causes_of(plan.options)), expected) << scenario.id;
  }
}

TEST(BuiltIn, EachLevelOffersWhatItSays) {
  for (const Scenario& scenario : builtin_scenarios()) {
    SCOPED_TRACE(scenario.id);
    const std::vector<Option> easy = offered_options(scenario.plan(1, {}));
    EXPECT_EQ(easy.size(), 4);
    EXPECT_EQ(std::ranges::count(easy, scenario.cause, &Option::cause), 1);

    const Plan medium = scenario.plan(1, {}, Difficulty::kMedium);
    EXPECT_THAT(medium.red_herring, Not(IsEmpty()));
    EXPECT_GE(offered_options(medium).size(), 3);
    EXPECT_THAT(close_groups_of(*scenario.cause),
                testing::Contains(testing::IsSupersetOf(causes_of(offered_options(medium)))));
    EXPECT_THAT(offered_options(scenario.plan(1, {}, Difficulty::kHard)), IsEmpty());
  }
}

TEST(Options, FourOrFewerAreAllOfferedAtEachLevelThatHasThem) {
  const std::string more =
      "[[option]]\ncause = 'rank-exception'\nwhy = 'No.'\n"
      "[[option]]\ncause = 'corrupt-checkpoint'\nwhy = 'No.'\n[[fix]]";
  const Scenario scenario(sample_scenario({{"[[fix]]", more}}), "s.toml", {});
  for (const Difficulty level : {Difficulty::kEasy, Difficulty::kMedium}) {
    const Plan plan = scenario.plan(1, {}, level);
    EXPECT_EQ(causes_of(offered_options(plan)), causes_of(plan.options));
  }
}

TEST(Options, OfMoreMediumOffersFourAndKeepsTheLookAlikes) {
  std::string more;
  for (const char* id : {"rank-exception", "link-down", "ecc-error", "disk-full"})
    more += std::string("[[option]]\nwhy = 'No.'\ncause = '") + id + "'\n";
  const Scenario scenario(sample_scenario({{"[[fix]]", more + "[[fix]]"}}), "s.toml", {});
  for (Seed seed = 1; seed <= 10; ++seed) {
    EXPECT_THAT(causes_of(offered_options(scenario.plan(seed, {}, Difficulty::kMedium))),
                AllOf(testing::SizeIs(4), testing::IsSupersetOf({&find_cause("missing-data"),
                                                                 &find_cause("rank-exception")})));
  }
}

// The shapes of base model that a plan can ask for, with any fix and in either stage.
void add_base_models(const Plan& plan, std::map<std::string, Settings>& models) {
  std::vector<Settings> all = {plan.world.settings};
  for (const Fix& fix : plan.fixes) all.push_back(changed_world(plan, {.fix = &fix}).settings);
  for (const Settings& each : all) {
    if (each.starts_from_base()) models[base_model_name(each)] = each;
  }
  if (plan.next) add_base_models(*plan.next, models);
}

// It goes by the build's own list, since a model from an earlier build may be lying about.
TEST(BuiltIn, TheBuildPretrainsJustTheBaseModelsThatDrillsNeed) {
  std::map<std::string, Settings> needed;
  for (const Scenario& scenario : builtin_scenarios()) {
    for (int variant = 0; variant < scenario.variants; ++variant)
      add_base_models(scenario.plan(variant, {}), needed);
  }
  Strings names;
  for (const auto& [name, settings] : needed) {
    names.push_back(name);
    EXPECT_NO_THROW(load_base_model(settings, own_program().parent_path() / "models" / name));
  }
  EXPECT_THAT(names, testing::UnorderedElementsAreArray(split_words(RANKDRILL_BASE_MODELS)));
}

// A tuning drill's page states what its owner is after, and is part of the problem.
TEST(BuiltIn, AnIncidentsAlertIsOneThatOthersShare) {
  for (const Scenario& scenario : builtin_scenarios()) {
    if (scenario.cause->family == "tuning" || scenario.id == "small-files") continue;
    for (Seed seed = 1; seed <= 6; ++seed) {
      const std::string page = scenario.plan(seed, {}).lessons.alert;
      const auto shared = shared_alerts(seed, split_words(page).at(1));
      EXPECT_TRUE(
          std::ranges::any_of(shared, [&](const auto& each) { return each.second == page; }))
          << scenario.id << ": " << page;
    }
  }
}

// By a learner who answers each list of options with the cause that it most often goes with.
double share_won_by_memory(Difficulty level, const WorkloadProfile& workload) {
  constexpr int kSeeds = 100;
  std::map<CauseGroup, std::map<const Cause*, int>> answers;
  int drills = 0;
  for (const Cause& cause : all_causes()) {
    if (cause.needs_pytorch && !workload.offers.has(Capability::kPyTorch)) continue;
    Plan plan = builtin_scenario(std::string(cause.id)).value().plan(1, {}, level, workload);
    for (plan.seed = 1; plan.seed <= kSeeds; ++plan.seed, ++drills)
      ++answers[causes_of(offered_options(plan))][&cause];
  }
  double wins = 0;
  for (const auto& [options, counts] : answers)
    wins += std::ranges::max(counts | std::views::values);
  return wins / drills;
}

// Picking blindly wins a quarter on easy, and up to a third on medium.
TEST(BuiltIn, RememberingWhichCauseGoesWithWhichOptionsDoesNotPay) {
  for (const Difficulty level : {Difficulty::kEasy, Difficulty::kMedium}) {
    EXPECT_LT(share_won_by_memory(level, {}), 0.4) << name_of(level);
    EXPECT_LT(share_won_by_memory(level, pytorch_profile()), 0.4) << name_of(level);
  }
}

// Picking blindly wins a quarter of the causes, and about a third of the fixes.
TEST(BuiltIn, NoRuleOfThumbDoesMuchBetterThanChance) {
  std::map<std::string, int> wins;
  int drills = 0;
  const auto title_length = [](const Option& each) { return each.cause->title.size(); };
  const auto text_length = [](const Fix& each) { return each.text.size(); };
  for (const Scenario& scenario : builtin_scenarios()) {
    for (Seed seed = 1; seed <= 8; ++seed, ++drills) {
      const Plan plan = scenario.plan(seed, {});
      const std::vector<Option> options = offered_options(plan);
      const auto score = [&](const char* rule, bool right) { wins[rule] += right ? 1 : 0; };
      score("the first cause", options.front().cause == plan.cause);
      score("the last cause", options.back().cause == plan.cause);
      score("the longest cause", std::ranges::max(options, {}, title_length).cause == plan.cause);
      score("the shortest cause", std::ranges::min(options, {}, title_length).cause == plan.cause);
      score("the longest fix", std::ranges::max_element(plan.fixes, {}, text_length)->cures);
      score("the shortest fix", std::ranges::min_element(plan.fixes, {}, text_length)->cures);
    }
  }
  for (const auto& [rule, count] : wins) {
    EXPECT_LT(count, drills * (rule.ends_with("fix") ? 0.5 : 0.35)) << rule;
  }
}

TEST_F(CliTest, WithoutASecondNcclItsDrillIsUnavailableAndNotFaked) {
  // A copy of the build that has none of the wheels.
  const fs::path build = own_program().parent_path();
  fs::copy_file(build / "rankdrill", temp / "rankdrill");
  for (const char* folder : {"libexec", "causes", "scenarios", "signatures", "wheels"})
    fs::create_directory_symlink(build / folder, temp / folder);
  const auto bare = [&](Strings arguments) {
    arguments.insert(arguments.begin(), temp / "rankdrill");
    arguments.insert(arguments.end(), {"--nccl", build / "nvidia/nccl-2.28/nvidia/nccl/lib"});
    return run_program({arguments});
  };
  const std::string advice = bare({"doctor"}).out;
  if (advice.find("ok  second-nccl") != std::string::npos)
    GTEST_SKIP() << "the machine has another release";
  EXPECT_THAT(advice, HasSubstr("nvidia-nccl-cu13==2.30"));
  const Result result = bare({"run", "nccl-version-skew"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(result.err, HasSubstr("a second release of NCCL is needed"));
}

}  // namespace
}  // namespace rankdrill
