// What a framework's nodes are given. tools/check-frameworks runs the frameworks themselves.
#include "runner/workload/pytorch/framework_job.h"

#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/catalogue/scenario.h"
#include "runner/machine/frameworks.h"
#include "runner/workload/pytorch/llama_base.h"
#include "runner/workload/registry.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

WorkloadProfile profile_on(const std::string& framework) {
  return make_workload({.name = "pytorch", .framework = framework})->profile();
}

TEST(FrameworkJob, TheRecipeGivesTheSettingsUnderTheFrameworksOwnNames) {
  const Settings settings{
      .micro_batch = 2, .grad_accumulation = 8, .lora_rank = 4, .learning_rate = 1e-5};
  EXPECT_THAT(
      framework_recipe("transformers", settings, 4, "/root"),
      AllOf(HasSubstr("\n  gradient_accumulation_steps: 8\n"), HasSubstr("\nlora:\n  r: 4\n"),
            HasSubstr("learning_rate: 1.e-05\n"), HasSubstr("folder: /root/data\n")));
  EXPECT_THAT(framework_recipe("nemo", settings, 4, ""),
              AllOf(HasSubstr("global_batch_size: 64\n  local_batch_size: 2\n"),
                    HasSubstr("\n  dim: 4\n")));
  for (const Framework& each : all_frameworks()) {
    EXPECT_THAT(framework_recipe(each.name, {}, 4, ""),
                Not(testing::ContainsRegex("[$][{]|# if|alpha")));
  }
}

TEST(FrameworkJob, ASettingThatTheScriptWouldIgnoreIsRefused) {
  World world = builtin_scenario("healthy")->plan(0, {}, Difficulty::kEasy, profile_on("")).world;
  world.settings = {.precision = "fp16", .checkpoint_every = 0};
  const auto refusal = [&](const char* framework) {
    return message_of<CannotRun>([&] { check_for_framework(framework, world); });
  };
  EXPECT_NO_THROW(check_for_framework("transformers", world));
  EXPECT_THAT(refusal("nemo"), HasSubstr("does not support precision = fp16"));
  world.settings.parallelism = "tensor";
  EXPECT_THAT(refusal("transformers"), HasSubstr("does not support parallelism = tensor"));
}

TEST(FrameworkJob, TheBaseModelsTensorsFillItsFile) {
  const std::string file = llama_base_files({.layers = 1, .width = 8}).at("model.safetensors");
  std::uint64_t header_bytes = 0;
  std::memcpy(&header_bytes, file.data(), sizeof header_bytes);
  auto header = nlohmann::json::parse(file.substr(8, header_bytes));
  header.erase("__metadata__");
  std::size_t bytes = 0;
  for (const auto& tensor : header) {
    std::size_t own = 2;
    for (const auto& length : tensor["shape"]) own *= length.get<std::size_t>();
    const auto& offsets = tensor["data_offsets"];
    EXPECT_EQ(offsets[1].get<std::size_t>() - offsets[0].get<std::size_t>(), own);
    bytes += own;
  }
  EXPECT_EQ(header.size(), 12);
  EXPECT_EQ(file.size(), 8 + header_bytes + bytes);
}

TEST(FrameworkJob, AScenariosKeyForItAppliesOnTopOfPyTorchs) {
  const Scenario scenario(sample_scenario() + R"(
[pytorch]
job = { steps = 14, layers = 3 }
[[pytorch.fix]]
id = "wait"
text = "Wait"
cures = false
why = "It stays lost."
job.grace_ms = 5
transformers.text = "Raise ddp_timeout"
nemo = false
[frameworks]
job = { steps = 15, heads = 2 }
[transformers]
job.steps = 16
[nemo]
)",
                          "s.toml", {});
  const auto plan = [&](const char* framework) {
    return scenario.plan(1, {}, Difficulty::kEasy, profile_on(framework));
  };
  EXPECT_EQ(plan("").world.settings.steps, 14);
  EXPECT_EQ(plan("transformers").world.settings.steps, 16);
  EXPECT_EQ(plan("transformers").world.settings.layers, 3);
  EXPECT_EQ(plan("transformers").world.settings.heads, 2);
  EXPECT_EQ(plan("nemo").world.settings.steps, 15);
  const auto fixes = [&](const char* framework) {
    return names_of(plan(framework).fixes, &Fix::text);
  };
  EXPECT_THAT(fixes(""), testing::Contains("Wait"));
  EXPECT_THAT(fixes("transformers"), testing::Contains("Raise ddp_timeout"));
  EXPECT_EQ(fixes("nemo").size(), fixes("").size() - 1);
}

}  // namespace
}  // namespace rankdrill
