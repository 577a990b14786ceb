#include "runner/catalogue/scheduler_key.h"

#include <set>
#include <string>

#include "base/errors.h"
#include "runner/catalogue/availability.h"
#include "runner/catalogue/catalogue.h"
#include "runner/run/run.h"
#include "tests/support/cli.h"
#include "tests/support/platforms.h"

namespace rankdrill {
namespace {

Scenario sample_with_scheduler(const std::string& value) {
  return {
      sample_scenario({{"format = 1", "format = 1\nscheduler = '" + value + "'"}}), "s.toml", {}};
}

TEST(SchedulerKey, AnyDrawsSlurmOnSomeSeedsAndChangesNothingElse) {
  const Scenario scenario = builtin_scenario("node-lost").value();
  std::set<Scheduler> drawn;
  for (Seed seed = 0; seed < 12; ++seed) {
    const Plan plan = scenario.plan(seed, {});
    drawn.insert(plan.world.scheduler.kind);
    EXPECT_EQ(plan.fault_descriptions,
              scenario.plan(seed, {.scheduler = Scheduler::kNone}).fault_descriptions);
    const Platform loopback{.cluster = make_cluster_type({"loopback"})};
    EXPECT_FALSE(changed_world(plan, {}, loopback).has_slurm());
  }
  EXPECT_THAT(drawn, testing::SizeIs(2));
}

TEST(SchedulerKey, AMistakeOrAConflictIsNamed) {
  EXPECT_THAT(message_of<BadInput>([] { sample_with_scheduler("slrum"); }),
              HasSubstr("did you mean 'slurm'"));
  EXPECT_THAT(message_of<BadInput>(
                  [] { sample_with_scheduler("slurm").plan(1, {.scheduler = Scheduler::kNone}); }),
              HasSubstr("this scenario's scheduler is slurm, and --scheduler is none"));
}

TEST(SchedulerKey, SlurmIsRefusedOutsideASandboxAndForAUsersCommand) {
  const Scenario scenario = sample_with_scheduler("slurm");
  EXPECT_THAT(why_unavailable(scenario.plan(1, {}), {.cluster = make_cluster_type({"loopback"})}),
              testing::Optional(HasSubstr("use --cluster sandbox")));
  const Platform command{.workload = make_workload({"command"})};
  EXPECT_THAT(why_unavailable(scenario.plan(1, {}, Difficulty::kEasy, command_profile()), command),
              testing::Optional(HasSubstr("needs the built-in or the PyTorch job")));
}

}  // namespace
}  // namespace rankdrill
