#include "runner/run/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runner/workload/job_environment.h"

namespace rankdrill {
namespace {

MemoryUse fullest_gpu(const RunResult& result) {
  return std::ranges::max(result.state.ranks, {},
                          [](const RankState& rank) { return rank.memory.total(); })
      .memory;
}

// "-" stands for a figure that was not measured, and "nan" for one that a NaN loss has spoiled.
std::string text_of(const Measure& measure, const RunResult& result) {
  const double value = measure.of(result.evidence.metrics());
  const bool diverged = std::isnan(result.state.ranks[0].latest.global_loss);
  return std::isnan(value) && diverged ? "nan" : measure.text(value);
}

Strings memory_row(std::string label, const MemoryUse& memory, std::int64_t capacity) {
  Strings row = {std::move(label)};
  for (int kind = 0; kind < MemoryUse::kOther; ++kind)
    row.push_back(format_bytes(memory.bytes[kind]));
  row.push_back(percent(static_cast<double>(memory.total()) / static_cast<double>(capacity)));
  return row;
}

}  // namespace

std::string recording_sentence(const Plan& plan, const Evidence& evidence) {
  const Roster& roster = plan.recorded->roster;
  std::size_t ranks = 0;
  for (const NodeRanks& member : roster) ranks += member.ranks.size();
  return fmt::format("{}, from {}{}.", counted(evidence.lines().size(), "line"),
                     counted(roster.size(), "node"),
                     ranks > 0 ? " and " + counted(ranks, "rank") : "");
}

std::string activity_of(const RankState& rank) {
  if (rank.exit) return "ended";
  if (rank.ending()) return "stopping";
  if (!rank.last_event) return "starting";
  return rank.last_event == RankEvent::kReady ? "connecting" : "training";
}

std::string outcome_sentence(const RunResult& result) {
  if (std::ranges::any_of(result.state.ranks, [](const RankState& rank) { return !rank.exit; }))
    return fmt::format("The job hung, and has been left so ({:.1f} s).", result.seconds);
  // "Completed" and "degraded" read alike: whether the result is any good is the learner's to say.
  const char* verb = result.outcome == Outcome::kFailed ? "failed"
                     : result.outcome == Outcome::kHung ? "hung, and was timed out"
                                                        : "ran to its last step";
  return fmt::format("The job {} ({:.1f} s).", verb, result.seconds);
}

std::string progress_sentence(const RunResult& result) {
  const std::vector<RankState>& ranks = result.state.ranks;
  if (!result.world.job_offers(Capability::kMetrics) || ranks.empty()) return "";
  const StepMetrics last =
      std::ranges::min(ranks, {}, [](const RankState& each) { return each.latest.step; }).latest;
  if (last.step == 0) return "It did not finish a step.";
  return fmt::format("It finished {} of its {} steps, and its last loss was {:#.4g}.", last.step,
                     result.world.settings.steps, std::abs(last.global_loss));
}

Strings goal_sentences(const Plan& plan, const RunResult& result) {
  Strings sentences;
  for (const Goal& goal : plan.goals) {
    const Measure& measure = *goal.measure;
    const double value = measure.of(result.evidence.metrics());
    const bool modelled =
        measure.timing == Measure::kByDevice && result.state.ranks[0].latest.times.modelled;
    sentences.push_back(
        std::isnan(value)
            ? fmt::format("The run gave no number for its goal: {}.", goal.text())
            : fmt::format("Result for {}: {}{}, which {} the goal of {}.", measure.title,
                          measure.text(value), modelled ? " (modelled)" : "",
                          goal.is_met_by(value) ? "meets" : "misses", measure.text(goal.bound)));
  }
  return sentences;
}

std::optional<std::string> sockets_note(const Platform& platform, const World& world) {
  if (platform.offers(Capability::kVirtualGpus) || !forces_sockets(world, platform.offers()))
    return std::nullopt;
  return "NCCL_NET=Socket is set, since no fault can reach InfiniBand or NVLink.";
}

std::optional<std::string> compiled_code_note(const Platform& platform) {
  return platform.workload->note(*platform.hardware);
}

std::int64_t capacity_of(const RunResult& result) {
  return std::llround(result.world.settings.gpu_memory_mib * (1U << 20U));
}

std::vector<OperationTime> longest_operations(const StepTrace& step) {
  std::vector<OperationTime> sums;
  for (const TimeSpan& operation : step.operations) {
    auto sum = std::ranges::find(sums, operation.name, &OperationTime::name);
    if (sum == sums.end()) sum = sums.insert(sum, {operation.name});
    ++sum->calls;
    sum->ms += operation.duration_ms;
  }
  std::ranges::sort(sums, std::greater(), &OperationTime::ms);
  return sums;
}

Table comparison_table(const Plan& plan, const RunResult& before, const RunResult& after) {
  Table rows = {{"", "before", "after", ""}};
  const auto add = [&](std::string title, auto cell, std::string remark = "") {
    rows.push_back({std::move(title), cell(before), cell(after), std::move(remark)});
  };
  const bool resized = before.state.ranks.size() != after.state.ranks.size();
  for (const std::string& name : Settings::names()) {
    const auto value = [&](const RunResult& result) { return result.world.settings.get(name); };
    // Deadlines follow the number of ranks by themselves.
    const bool stretched = resized && (name.ends_with("_timeout_ms") || name == "grace_ms");
    if (value(before) != value(after) && !stretched) add(name, value, "changed");
  }
  if (resized) {
    add(
        "ranks", [](const RunResult& result) { return std::to_string(result.state.ranks.size()); },
        "changed");
  }
  if (!plan.world.job_offers(Capability::kMetrics)) return rows;
  add("steps done",
      [](const RunResult& result) { return std::to_string(result.state.ranks[0].latest.step); });
  add("peak memory",
      [](const RunResult& result) { return format_bytes(fullest_gpu(result).total()); });
  const bool on_virtual_device =
      before.state.ranks[0].latest.times.modelled && after.state.ranks[0].latest.times.modelled;
  for (const Measure& measure : all_measures()) {
    const auto value = [&](const RunResult& result) {
      return measure.of(result.evidence.metrics());
    };
    const auto goal = std::ranges::find(plan.goals, &measure, &Goal::measure);
    const bool absent = std::isnan(value(before)) && std::isnan(value(after));
    // Wall time on the virtual device is the CPU's, and says nothing of what a GPU would do.
    const bool misleading = on_virtual_device && measure.timing == Measure::kByWall;
    if (goal == plan.goals.end() && (absent || misleading)) continue;
    const bool modelled = measure.timing == Measure::kByDevice && on_virtual_device;
    add(
        fmt::format("{}{}", measure.title, modelled ? " (modelled)" : ""),
        [&](const RunResult& result) { return text_of(measure, result); },
        goal == plan.goals.end()
            ? ""
            : fmt::format("{} the goal of {}", goal->is_met_by(value(after)) ? "meets" : "misses",
                          measure.text(goal->bound)));
  }
  return rows;
}

Table at_scale_table(const FullSizeTable& table, const RunResult& result) {
  const World& world = result.world;
  Table rows = {{"on each GPU", "weights", "gradients", "optimizer", "activations", "of the GPU"}};
  // The formula describes the built-in job, and PyTorch keeps other tensors.
  if (!world.job_offers(Capability::kPyTorch)) {
    const ModelShape shape = ModelShape::of(world.settings, world.layout.world_size());
    rows.push_back(memory_row("This job, as it was",
                              memory_needed(shape, world.settings.micro_batch),
                              capacity_of(result)));
  }
  for (const FullSizeTable::Row& row : table.rows)
    rows.push_back(memory_row(row.label, row.memory, table.gpu_bytes));
  return rows;
}

}  // namespace rankdrill
