#include "runner/workload/pytorch/framework_job.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "base/errors.h"
#include "runner/machine/frameworks.h"
#include "runner/workload/pytorch/job_files.h"
#include "runner/workload/pytorch/llama_base.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr const char* kLlamaFolder = "/workspace/base";
// progress.py tells the launcher of the settings in it, with the recipe's in their place.
constexpr const char* kSubmittedSettings = "/workspace/.submitted";

std::string dtype_name(const std::string& precision) {
  return precision == "fp32" ? "float32" : (precision == "fp16" ? "float16" : "bfloat16");
}

// What a recipe can ask for: each setting, and what follows from them.
std::map<std::string, std::string> recipe_values(const Settings& settings, int world_size,
                                                 const std::string& root) {
  const auto text = [](const auto& value) { return fmt::format("{}", value); };
  const int timeout_s = (settings.init_timeout_ms + settings.collective_timeout_ms + 999) / 1000;
  const bool is_lora = settings.lora_rank > 0;
  std::map<std::string, std::string> values = {
      {"base", root + kLlamaFolder},
      {"data", root + node_path::kData},
      {"checkpoints", root + node_path::kCheckpoints},
      {"global_batch", text(settings.global_batch(world_size))},
      {"max_length", text(settings.length_at(settings.steps))},
      {"dtype", dtype_name(settings.precision)},
      // Under autocast, weights that are trained stay in fp32.
      {"stored_dtype", dtype_name(is_lora ? settings.precision : "fp32")},
      {"bf16", text(settings.precision == "bf16")},
      {"fp16", text(settings.precision == "fp16")},
      {"lora", text(is_lora)},
      {"fsdp", text(settings.parallelism == "fsdp")},
      {"strategy", settings.parallelism == "fsdp" ? "fsdp2" : "ddp"},
      {"evaluates", text(settings.eval_samples > 0)},
      {"timeout_seconds", text(timeout_s)},
      {"timeout_minutes", text((timeout_s + 59) / 60)},
      // YAML takes 1e-05 for a string, unless it has a point.
      {"learning_rate", fmt::format("{:#}", settings.learning_rate)},
      {"weight_decay", fmt::format("{:#}", settings.weight_decay)},
      {"grad_clip", fmt::format("{:#}", settings.grad_clip)},
      {"max_norm", settings.grad_clip > 0 ? fmt::format("{:#}", settings.grad_clip) : ".inf"},
  };
  for (const std::string& name : Settings::names()) values.emplace(name, settings.get(name));
  return values;
}

}  // namespace

WorkloadProfile on_framework(WorkloadProfile profile, const std::string& framework) {
  profile.scenario_key = framework;
  profile.settings["pretrained"] = "true";
  profile.settings["checkpoint_every"] = profile.settings["loader_workers"] = "0";
  // A framework takes longer to start than a bare script, and none of its drills is about a hang.
  profile.settings["init_timeout_ms"] = profile.settings["collective_timeout_ms"] = "30000";
  return profile;
}

Environment framework_variables() {
  return {{"HF_HUB_OFFLINE", "1"},
          {"HF_HUB_DISABLE_TELEMETRY", "1"},
          {"HF_HUB_DISABLE_PROGRESS_BARS", "1"},
          {"DO_NOT_TRACK", "1"},
          {"WANDB_MODE", "disabled"},
          // So torch.cuda.is_available() does not start CUDA, which could not then be forked.
          {"PYTORCH_NVML_BASED_CUDA_CHECK", "1"}};
}

void check_for_framework(const std::string& framework, const World& world) {
  const auto refuse = [&](const std::string& what) {
    throw CannotRun(fmt::format("the job for {} does not support {}; run it without --framework",
                                framework_named(framework).title, what));
  };
  if (!world.patches.empty()) refuse(fmt::format("the fault '{}'", world.patches[0].hook.name));
  if (world.earlier_run) refuse("resuming from a checkpoint");

  const Settings& settings = world.settings;
  const auto require = [&](bool holds, const std::string& name) {
    if (!holds) refuse(fmt::format("{} = {}", name, settings.get(name)));
  };
  for (const char* name : {"short_sequence_steps", "residual_scale", "warmup_shape", "stop_on_nan",
                           "epoch_samples", "drop_last", "data_layout"})
    require(settings.get(name) == Settings().get(name), name);
  require(settings.checkpoint_every == 0, "checkpoint_every");
  require(settings.parallelism == "data" || settings.parallelism == "fsdp", "parallelism");
  require(settings.width / settings.heads % 2 == 0, "heads");  // Rotary embeddings turn pairs.
  // NeMo's recipe has no loss scaling.
  require(settings.precision != "fp16" || framework != "nemo", "precision");
}

// A template's ${NAME} is replaced by that value. A line that ends in "# if NAME" is left out
// unless the value is true.
std::string framework_recipe(const std::string& framework, const Settings& settings, int world_size,
                             const std::string& root) {
  static const RE2 conditional(R"((.*?) *# if (\w+))");
  const auto values = recipe_values(settings, world_size, root);
  std::string recipe;
  for (const std::string& line :
       split_lines(std::string(framework_job_files().at(framework + ".yaml")))) {
    std::string kept = line;
    std::string condition;
    if (!RE2::FullMatch(line, conditional, &kept, &condition) || values.at(condition) == "true")
      recipe += kept + "\n";
  }
  for (const auto& [name, value] : values) boost::replace_all(recipe, "${" + name + "}", value);
  return recipe;
}

void install_framework_job(const WorkloadSpec& spec, const Installation& at) {
  const auto write = [&](const std::string& name, std::string_view text) {
    write_file(at.files.file("/workspace/" + name), std::string(text));
  };
  const TextFiles own = framework_job_files();
  write("finetune.py", own.at(fmt::format("finetune_{}.py", spec.framework)));
  for (const char* name : {"progress.py", "samples.py"}) write(name, own.at(name));
  const TextFiles shared = pytorch_job_files();
  for (const char* name :
       {"config.py", "gpus.py", "job_monitor.py", "metrics.py", "profiling.py", "timing.py"})
    write(name, shared.at(name));

  const Settings settings = at.world.settings_on(at.node);
  write_file(
      at.files.file(node_path::kConfig),
      framework_recipe(spec.framework, settings, at.world.layout.world_size(), at.files.seen));
  write_file(at.files.file(kSubmittedSettings), settings.to_text());
  for (const auto& [name, bytes] : llama_base_files(settings))
    write_file(at.files.file(fmt::format("{}/{}", kLlamaFolder, name)), bytes);
}

}  // namespace rankdrill
