// Which workload a drill gets where `auto` has found PyTorch.
#include "runner/catalogue/availability.h"

#include "runner/catalogue/selection.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

Platform pytorch_or_built_in() {
  return {.workload = make_workload({pytorch_workload()}),
          .other_workload = std::make_shared<Platform>()};
}

std::string workload_of(const Scenario& scenario) {
  const Platform platform = pytorch_or_built_in();
  return suited_to(available_plan(scenario, 1, {}, platform).value(), platform).workload->name();
}

Scenario sample_with(const std::string& keys) {
  return {keys + sample_scenario(), "sample", {}, Scenario::kNoVariant};
}

TEST(WorkloadChoice, IsPyTorchOnlyForAScenarioThatWasWrittenForIt) {
  EXPECT_EQ(workload_of(sample_with("pytorch = true\n")), "pytorch");
  EXPECT_EQ(workload_of(sample_with("")), "built-in");
  EXPECT_EQ(workload_of(sample_with("pytorch = 'It has no such data.'\n")), "built-in");
}

TEST(WorkloadChoice, OfADrillThatNeedsPyTorchSaysHowToGetItAndNamesNoFault) {
  const Scenario scenario(
      "pytorch = true\n" + sample_scenario({{"[job]", "[job]\nparallelism = 'fsdp'"}}), "sample",
      {}, Scenario::kNoVariant);
  EXPECT_TRUE(needs_pytorch(scenario));
  EXPECT_FALSE(needs_pytorch(sample_with("")));
  EXPECT_EQ(workload_of(scenario), "pytorch");
  EXPECT_THAT(why_unavailable(scenario.plan(1, {}), {}).value(),
              AllOf(HasSubstr("get-pytorch"), Not(HasSubstr("fault"))));
}

}  // namespace
}  // namespace rankdrill
