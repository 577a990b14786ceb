#include "runner/workload/pytorch/patched_job.h"

#include <re2/re2.h>

#include <set>

#include "runner/catalogue/scenario.h"
#include "runner/workload/pytorch/job_files.h"
#include "runner/workload/registry.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

// Of every variant of every scenario, broken and with each fix.
std::vector<std::pair<std::string, World>> all_pytorch_worlds() {
  std::vector<std::pair<std::string, World>> worlds;
  const WorkloadProfile job = make_workload({"pytorch"})->profile();
  for (const Scenario& scenario : builtin_scenarios(Scenario::kNoVariant)) {
    for (int seed = 0; scenario.is_written_for("pytorch") && seed < scenario.variants; ++seed) {
      const Plan plan = scenario.plan(seed, {}, Difficulty::kEasy, job);
      worlds.emplace_back(scenario.id, plan.world);
      for (const Fix& fix : plan.fixes)
        fix.apply(worlds.emplace_back(scenario.id, plan.world).second);
    }
  }
  return worlds;
}

TEST(PatchedJob, EveryBugAppliesIsStillPythonAndGivesNothingAway) {
  const auto healthy = patched_job({});
  const TempFolder folder;
  std::set<std::string> texts;
  for (const auto& [scenario, world] : all_pytorch_worlds()) {
    const auto files = patched_job(world.patches);
    EXPECT_EQ(files == healthy, world.patches.empty()) << scenario;
    std::string words = scenario;
    RE2::GlobalReplace(&words, "-", ".");
    const RE2 giveaway(R"((?i)\bfault|\bbug|rankdrill|\$\{|\b)" + words);
    for (const auto& [name, text] : files) {
      EXPECT_FALSE(RE2::PartialMatch(text, giveaway)) << name << " in " << scenario;
      if (texts.insert(text).second)
        write_file(folder / (std::to_string(texts.size()) + name), text);
    }
  }
  EXPECT_GT(texts.size(), pytorch_job_files().size());
  const Result compiled =
      run_program({{find_program("python3").value(), "-m", "compileall", "-q", folder / "."}});
  EXPECT_TRUE(compiled.status.ok()) << compiled.out;
}

TEST(PatchedJob, RefusesAFaultThatHasNoPatch) {
  EXPECT_THROW(patched_job({{0, {.name = "no-such-thing"}}}), CannotRun);
}

}  // namespace
}  // namespace rankdrill
