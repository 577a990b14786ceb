#include "runner/cluster/rank_command.h"
#include "runner/cluster/sandbox/sandbox.h"
#include "runner/drill/evidence.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

std::vector<StepMetrics> steps_of(const fs::path& folder, int rank) {
  std::vector<StepMetrics> steps = Evidence(RunPaths{folder}).metrics();
  std::erase_if(steps, [&](const StepMetrics& step) { return step.rank != rank; });
  return steps;
}

using Training = CliTest;

TEST_F(Training, FourRanksMatchOneOnTheSameGlobalBatchAndTheLossFalls) {
  const fs::path four = run({"healthy", "--seed", "2"});
  const auto one = steps_of(run({"healthy", "--seed", "2", "--nodes", "1", "--gpus-per-node", "1",
                                 "--set", "micro_batch=16", "--set", "gpu_memory_mib=16"}),
                            0);
  ASSERT_EQ(one.size(), 40);
  EXPECT_LT(one.back().loss, one.front().loss / 2);
  for (int rank = 0; rank < 4; ++rank) {
    const auto steps = steps_of(four, rank);
    ASSERT_EQ(steps.size(), one.size());
    EXPECT_NE(steps[5].loss, steps[5].global_loss) << "each rank should have samples of its own";
    for (std::size_t i = 0; i < one.size(); ++i) {
      EXPECT_NEAR(steps[i].global_loss, one[i].loss, 1e-4) << "step " << i + 1;
      EXPECT_NEAR(steps[i].grad_norm, one[i].grad_norm, 1e-4) << "step " << i + 1;
    }
  }
}

TEST_F(Training, AResumedJobGoesOnAsIfItHadNeverStopped) {
  World world({1, 1}, 1);
  world.settings = {.steps = 6, .checkpoint_every = 4};
  const Platform platform = choose_platform({});
  const Sandbox sandbox(world, rank_shares(platform));
  Command rank = rank_command(world, platform, 0);
  std::erase(rank.arguments, "--supervised");

  const std::string first = run_program(rank, "", sandbox.inside(0)).out;
  const std::string second = run_program(rank, "", sandbox.inside(0)).out;
  const std::size_t last_step = first.find("step 6/6 | loss");
  ASSERT_NE(last_step, std::string::npos) << first;
  EXPECT_THAT(
      second,
      AllOf(HasSubstr("resuming from /checkpoints/step-000004.ckpt"), Not(HasSubstr("step 4/6")),
            HasSubstr(first.substr(last_step, first.find("memory", last_step) - last_step))));
}

}  // namespace
}  // namespace rankdrill
