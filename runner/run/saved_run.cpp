#include "runner/run/saved_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/spelling.h"
#include "runner/catalogue/scenario.h"
#include "runner/launcher/trace_file.h"
#include "runner/machine/frameworks.h"
#include "runner/run/run_folder.h"

namespace rankdrill {
namespace {

Scenario scenario_of(const nlohmann::json& answer, const RunPaths& paths, Layout layout) {
  if (answer.contains("source"))
    return {answer.at("source").get<std::string>(), paths.answer(), layout};
  if (auto scenario = builtin_scenario(answer.at("scenario"))) return *scenario;
  throw BadInput("its scenario is not a built-in one, and the release that ran it did not save it");
}

JobState state_of(const nlohmann::json& run, const Evidence& evidence) {
  JobState state;
  for (const auto& each : run.at("ranks")) {
    RankState& rank = state.ranks.emplace_back();
    const auto number = [&](const char* key) {
      return each.at(key).is_null() ? 0 : each.at(key).get<int>();
    };
    if (!each.at("exit_code").is_null() || !each.at("signal").is_null()) {
      rank.exit = {.code = number("exit_code"), .signal = number("signal")};
    }
    rank.lost = each.value("lost", false);
    rank.refused = each.value("refused", "");
    for (int kind = 0; kind < MemoryUse::kKinds; ++kind) {
      rank.memory.bytes[kind] = each.at("memory").at(MemoryUse::kNames[kind]);
    }
  }
  for (const StepMetrics& step : evidence.metrics()) {
    const bool known = step.rank >= 0 && step.rank < std::ssize(state.ranks);
    if (!known || step.step <= state.ranks[step.rank].latest.step ||
        step.step > Settings::kMostSteps)
      throw BadInput("metrics.jsonl has a rank or a step that cannot be");
    state.ranks[step.rank].latest = step;
  }
  return state;
}

bool has_named_phases(const StepTrace& step) {
  return !step.phases.empty() &&
         std::ranges::none_of(step.phases, [](const TimeSpan& each) { return each.name.empty(); });
}

// As far as run.json tells it. Its command is shown, and never run: a rerun takes the user's.
Platform platform_of(const nlohmann::json& run) {
  WorkloadSpec job{.nccl = {.version = run.at("nccl_version")}};
  if (const auto command = run.value("command", nlohmann::json()); !command.is_null())
    job.command.words = command.get<Strings>();
  if (const auto version = run.value("pytorch_version", nlohmann::json()); !version.is_null())
    job.pytorch = {.version = version};
  if (const auto framework = run.value("framework", nlohmann::json()); !framework.is_null())
    job.framework = framework_named(framework).name;
  job.name = workload_for(run.value("workload", "auto"), job.command).name;
  return {make_workload(job), make_hardware({run.at("device")}),
          make_cluster_type({run.at("cluster")})};
}

WorkloadProfile profile_of(const nlohmann::json& run, const nlohmann::json& answer, Layout layout) {
  WorkloadProfile profile = platform_of(run).workload->profile();
  const nlohmann::json saved = answer.value("command_profile", nlohmann::json());
  profile.cuda_major = parse_integer(
      "cuda_major",
      answer.value("cuda_major", nlohmann::json(WorkloadProfile::kOldestCudaMajor)).dump(), 0, 99);
  if (saved.is_null()) return profile;
  const auto number = [&](const char* key, int least, int most) {
    return parse_integer(key, saved.at(key).dump(), least, most);
  };
  profile.gpu_memory_mib = number("gpu_memory_mib", 1, WorkloadProfile::kMostGpuMemoryMib);
  profile.cuda_major = number("cuda_major", WorkloadProfile::kOldestCudaMajor, 99);
  for (const auto& each : saved.at("ranks")) {
    const GpuUse& use =
        profile.use_by_rank.emplace_back(GpuUse{each.at("peak_bytes"), each.at("collectives")});
    if (use.peak_bytes < 0 || use.collectives < 0)
      throw BadInput("answer.json has a measurement that cannot be");
  }
  if (!profile.use_by_rank.empty() && std::ssize(profile.use_by_rank) != layout.world_size())
    throw BadInput("answer.json lacks ranks");
  return profile;
}

SavedRun read_folder(const RunPaths& paths, std::optional<Difficulty> level) {
  if (!fs::exists(paths.summary())) throw BadInput("it has no run.json, and is no recording");
  if (!fs::exists(paths.answer()))
    throw BadInput("it has no answer.json; its drill is still being played, or was killed");
  check_entries(paths.root, 512U << 20U);
  const auto run = nlohmann::json::parse(read_file(paths.summary()));
  const auto answer = nlohmann::json::parse(read_file(paths.answer()));
  if (run.at("format") != kRunFolderFormat) throw BadInput("it needs a newer rankdrill");
  if (answer.at("reproduced") != true || !answer.at("fix").is_null()) {
    throw BadInput("it is not a run of the fault alone that went as planned");
  }
  Layout layout{
      parse_integer("nodes", run.at("nodes").dump(), 1, Layout::kMostNodes),
      parse_integer("gpus_per_node", run.at("gpus_per_node").dump(), 1, Layout::kMostGpusPerNode)};
  // As it ran, since a flag or the machine may have overruled the seed.
  layout.fabric =
      static_cast<Fabric>(choose("fabric", run.value("fabric", "ethernet"), fabric_names()));
  layout.scheduler = static_cast<Scheduler>(
      choose("scheduler", run.value("scheduler", "none"), scheduler_names()));
  const auto ran_at = static_cast<Difficulty>(
      choose("difficulty", answer.value("difficulty", "easy"), difficulty_names()));
  Plan plan = scenario_of(answer, paths, layout)
                  .plan(answer.at("seed"), layout, ran_at, profile_of(run, answer, layout));
  if (plan.next && plan.cause->id != answer.at("cause").get<std::string>()) plan = Plan(*plan.next);
  plan.level = level.value_or(ran_at);

  RunResult result = read_run_result(paths, plan.world);
  return {std::move(plan), std::move(result)};
}

}  // namespace

void check_entries(const fs::path& root, std::uintmax_t largest) {
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    const fs::file_status status = entry.symlink_status();
    if (fs::is_directory(status)) continue;
    if (!fs::is_regular_file(status))
      throw BadInput(entry.path().string() + " is not a plain file");
    bytes += entry.file_size();
    if (bytes > largest)
      throw BadInput(fmt::format("it is past the limit of {} MiB", largest >> 20U));
  }
}

RunResult read_run_result(const RunPaths& paths, const World& world) {
  const auto run = nlohmann::json::parse(read_file(paths.summary()));
  const AddressMap address_map = read_address_map(paths);
  RunResult result{.paths = paths,
                   .platform = platform_of(run),
                   .world = address_map.real(world),
                   .evidence = Evidence(paths, address_map),
                   .seconds = run.at("seconds"),
                   .outcome = read_outcome(paths)};
  result.world.settings = Settings::from_text(read_file(paths.settings()));
  result.state = state_of(run, result.evidence);
  if (std::ssize(result.state.ranks) != world.layout.world_size())
    throw BadInput("run.json lacks ranks");
  for (const auto& [rank, steps] : read_traces(paths.trace())) {
    if (steps.empty() || steps.size() > steps_of_rank(result.evidence.metrics(), rank).size())
      throw BadInput("trace.json does not fit metrics.jsonl");
    if (!std::ranges::all_of(steps, has_named_phases))
      throw BadInput("trace.json has a step whose phases are missing");
  }
  return result;
}

SavedRun read_saved_run(const fs::path& folder, std::optional<Difficulty> level) {
  try {
    return read_folder({fs::canonical(folder)}, level);
  } catch (const std::exception& error) {
    throw BadInput(fmt::format("{} cannot be drilled: {}", folder.string(), error.what()));
  }
}

}  // namespace rankdrill
