#include "runner/run/repair_check.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "runner/run/data_check.h"
#include "sim/node_paths.h"
#include "sim/train/optimizer.h"

namespace rankdrill {
namespace {

// The settings that say what the job is. The rest say how it is run.
constexpr std::array<std::pair<const char*, const char*>, 3> kFixedSettings = {{
    {"it is another model", "layers width heads residual_scale pretrained lora_rank"},
    {"it sees other data",
     "sequence_length short_sequence_steps truncate_to prompt_tokens eval_samples"},
    {"no file on a node changes its hardware",
     "gpu_memory_mib launch_overhead_us link_gbps storage_open_ms storage_mib_per_s "
     "storage_block_kib storage_compression"},
}};

// The job as it was asked for, and then as each cure leaves it.
std::vector<Settings> accepted_settings(const Plan& plan) {
  std::vector<Settings> all = {plan.world.settings};
  for (const Plan* stage = &plan; stage != nullptr; stage = stage->next.get()) {
    for (const Fix& fix : stage->fixes) {
      if (fix.cures) all.push_back(changed_world(*stage, {.fix = &fix}).settings);
    }
  }
  return all;
}

Strings changed_settings(const std::vector<Settings>& accepted, const Settings& ran) {
  const Settings& asked = accepted.front();
  Strings clauses;
  for (const auto& [meaning, names] : kFixedSettings) {
    for (const std::string& name : split_words(names)) {
      const auto is_as_asked = [&](const Settings& each) {
        return each.get(name) == asked.get(name);
      };
      if (!is_as_asked(ran) && std::ranges::all_of(accepted, is_as_asked))
        clauses.push_back(
            fmt::format("{}: {} is {}, not {}", meaning, name, ran.get(name), asked.get(name)));
    }
  }
  const auto saves = [&](const Settings& each) {
    return each.checkpoint_every > 0 && each.checkpoint_every <= asked.steps;
  };
  if (!saves(ran) && std::ranges::all_of(accepted, saves))
    clauses.emplace_back("it saves no checkpoint");
  return clauses;
}

// A job that runs for one epoch may end a step early.
int steps_due(const Settings& settings, int world_size) {
  const int whole_batches = settings.epoch_samples / settings.global_batch(world_size);
  return settings.epoch_samples > 0 ? std::min(whole_batches, settings.steps) : settings.steps;
}

Strings work_left_undone(const std::vector<Settings>& accepted, const Settings& ran, int steps,
                         int world_size) {
  int least_steps = INT32_MAX;
  std::int64_t least_samples = INT64_MAX;
  for (const Settings& each : accepted) {
    const int due = steps_due(each, world_size);
    least_steps = std::min(least_steps, due);
    least_samples = std::min(least_samples, std::int64_t{due} * each.global_batch(world_size));
  }
  if (steps < least_steps) return {fmt::format("it took {} of its {} steps", steps, least_steps)};
  const std::int64_t samples = std::int64_t{steps} * ran.global_batch(world_size);
  if (samples >= least_samples) return {};
  return {fmt::format("it trained on {} of its {} samples, since the global batch is {}", samples,
                      least_samples, ran.global_batch(world_size))};
}

// A lower rate than any cure's is a choice, so long as the loss falls by more than its noise.
Strings stalled_learning(const std::vector<Settings>& accepted, const JobState& state) {
  constexpr double kClearFall = 0.95;
  const StepMetrics& last = state.ranks.at(0).latest;
  const auto is_higher = [&](const Settings& each) {
    return learning_rate_at(each, last.step) > last.learning_rate;
  };
  if (!std::ranges::all_of(accepted, is_higher) || last.global_loss < kClearFall * state.first_loss)
    return {};
  return {fmt::format("it hardly learned: the loss went from {:.2f} to {:.2f}", state.first_loss,
                      last.global_loss)};
}

Strings split_job(const std::set<int>& world_sizes, int asked) {
  Strings clauses;
  for (const int size : world_sizes) {
    if (size != asked)
      clauses.push_back(
          fmt::format("its {} ranks did not train together: the world size was {}", asked, size));
  }
  return clauses;
}

void append_new(Strings& clauses, const Strings& more) {
  for (const std::string& each : more) {
    if (std::ranges::count(clauses, each) == 0) clauses.push_back(each);
  }
}

// The ranks have said how they were started, whichever file or flag made it so.
Strings by_what_ranks_report(const Plan& plan, const RunResult& rerun, const Cluster& cluster,
                             bool has_edited_code) {
  const World& world = cluster.world();
  const int world_size = world.layout.world_size();
  const std::vector<Settings> accepted = accepted_settings(plan);
  std::set<int> world_sizes;
  for (const RankState& rank : rerun.state.ranks) {
    if (rank.start) world_sizes.insert(rank.start->world_size);
  }
  Strings clauses = split_job(world_sizes, world_size);
  if (rerun.outcome == Outcome::kCompleted)
    append_new(clauses, stalled_learning(accepted, rerun.state));
  const DataCheck data(plan.world);
  // The job as it was written would have failed on a missing file that it needed.
  const auto absent = has_edited_code && rerun.outcome == Outcome::kCompleted
                          ? DataCheck::kMustBeThere
                          : DataCheck::kMayBeAbsent;
  for (int number = 0; number < world_size; ++number) {
    const RankState& rank = rerun.state.ranks[number];
    if (!rank.start && rerun.outcome == Outcome::kCompleted)
      append_new(clauses, {"its ranks no longer tell the job monitor how they were started"});
    if (!rank.start) continue;  // The second fault of a compound incident may have stopped it.
    const Settings ran = Settings::from_text(rank.start->settings);
    append_new(clauses, changed_settings(accepted, ran));
    const int steps =
        rerun.outcome == Outcome::kCompleted ? rank.latest.step : steps_due(ran, world_size);
    append_new(clauses, work_left_undone(accepted, ran, steps, world_size));
    if (world.local_rank(number) == 0)
      append_new(clauses,
                 data.changes_on(cluster, world.node_of(number), rank.start->data, ran, absent));
  }
  return clauses;
}

// The lines of a launch script that say what is started, and as how many ranks.
Strings launching_lines(const std::string& script) {
  static const RE2 preparation(R"(\s*(#.*|(export|unset|ulimit|umask)\s[^;&|`]*|\w+=\S*)?)");
  static const RE2 layout("WORLD_SIZE|NNODES|NPROC|RANK|STANDALONE|DATA_DIR");
  Strings lines = split_lines(script);
  std::erase_if(lines, [](const std::string& line) {
    return RE2::FullMatch(line, preparation) &&
           (trim(line).starts_with('#') || !RE2::PartialMatch(line, layout));
  });
  return lines;
}

// What it does is not known, so it must be started as it was given.
Strings by_how_it_is_started(const Plan& plan, const RunResult& rerun, const Cluster& cluster) {
  // The second fault of a compound incident may be a missing file.
  const auto absent =
      rerun.outcome == Outcome::kCompleted ? DataCheck::kMustBeThere : DataCheck::kMayBeAbsent;
  const Layout layout = cluster.world().layout;
  Strings clauses;
  std::set<std::string> node_ranks;
  const DataCheck data(plan.world);
  const Platform& platform = rerun.platform;
  for (const Node& node : cluster.world().nodes) {
    if (node.is_spare() || !cluster.is_up(node)) continue;
    const std::string& root = cluster.host(node).root;
    const auto output_of = [&](const std::string& script) {
      return cluster.execute(node, script).text;
    };
    const bool is_new_rank = node_ranks.insert(output_of("echo $NODE_RANK")).second;
    if (!is_new_rank || output_of("echo $WORLD_SIZE $LOCAL_WORLD_SIZE $PET_STANDALONE") !=
                            fmt::format("{} {}\n", layout.world_size(), layout.gpus_per_node))
      append_new(clauses, {fmt::format("it was not started as one job of {} x {}",
                                       counted(layout.nodes, "node"),
                                       counted(layout.gpus_per_node, "rank"))});
    if (launching_lines(output_of("cat " + root + node_path::kLaunchScript)) !=
        launching_lines(
            platform.workload->launch_script(*platform.hardware, cluster.world(), node, root)))
      clauses.push_back(
          fmt::format("launch.sh on {} no longer starts your command as it was given", node.name));
    append_new(clauses, data.changes_on(cluster, node, root + node_path::kData, plan.world.settings,
                                        absent));
  }
  return clauses;
}

}  // namespace

Strings departures_from(const Plan& plan, const RunResult& rerun, const Cluster& cluster,
                        bool has_edited_code) {
  return plan.world.job_offers(Capability::kMetrics)
             ? by_what_ranks_report(plan, rerun, cluster, has_edited_code)
             : by_how_it_is_started(plan, rerun, cluster);
}

}  // namespace rankdrill
