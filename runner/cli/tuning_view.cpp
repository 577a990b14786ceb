#include "runner/cli/tuning_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "runner/cluster/trace_file.h"

namespace rankdrill {
namespace {

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string bar(double share) {
  constexpr int kLongest = 30;
  return fmt::format("{:█<{}}", "", std::lround(std::clamp(share, 0.0, 1.0) * kLongest));
}

double overlap_ms(const std::vector<TimeSpan>& spans, double start, double end) {
  double sum = 0;
  for (const TimeSpan& span : spans) {
    sum += std::max(
        0.0, std::min(end, span.start_ms + span.duration_ms) - std::max(start, span.start_ms));
  }
  return sum;
}

double end_of(const TimeSpan& span) { return span.start_ms + span.duration_ms; }

// A column for each slice of the step: its phase's initial, and how busy the card was.
void show_strip(Screen& screen, const StepTrace& step) {
  constexpr std::array kLevels = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t columns = screen.width() - 10;
  const double start = step.phases.front().start_ms;
  const double slice = (end_of(step.phases.back()) - start) / static_cast<double>(columns);
  std::string phases;
  std::string card;
  auto phase = step.phases.begin();
  for (std::size_t i = 0; i < columns; ++i) {
    const double from = start + slice * static_cast<double>(i);
    while (phase + 1 != step.phases.end() && end_of(*phase) < from + slice / 2) ++phase;
    phases += phase->name.front();
    const double busy = std::min(1.0, overlap_ms(step.operations, from, from + slice) / slice);
    card += kLevels.at(std::lround(busy * (kLevels.size() - 1)));
  }
  screen.line({{"  phase  " + phases, Style::kDim}});
  screen.line({{"  GPU    ", Style::kDim}, card});
}

void show_gaps(Screen& screen, const StepTrace& step) {
  std::map<std::string, double> idle;
  for (const TimeSpan& phase : step.phases) {
    idle[phase.name] += std::max(
        0.0, phase.duration_ms - overlap_ms(step.operations, phase.start_ms, end_of(phase)));
  }
  std::string text;
  for (const char* name : StepTimes::kNames) {
    text += fmt::format("{}{:.1f} ms in {}", text.empty() ? "" : ", ", idle[name], name);
  }
  screen.paragraph(text + ".", "  Idle: ");
}

void show_operations(Screen& screen, const StepTrace& step) {
  constexpr std::size_t kListed = 4;
  std::map<std::string, std::pair<double, int>> by_name;
  double busy = 0;
  for (const TimeSpan& operation : step.operations) {
    by_name[operation.name].first += operation.duration_ms;
    ++by_name[operation.name].second;
    busy += operation.duration_ms;
  }
  std::vector<std::pair<std::string, std::pair<double, int>>> longest(by_name.begin(),
                                                                      by_name.end());
  std::ranges::sort(longest, std::greater(), [](const auto& each) { return each.second.first; });
  longest.resize(std::min(longest.size(), kListed));
  std::vector<Strings> rows = {{"operation", "calls", "µs each", "of busy time", ""}};
  for (const auto& [name, sum] : longest) {
    rows.push_back({name, std::to_string(sum.second),
                    fmt::format("{:.0f}", 1000 * sum.first / sum.second), percent(sum.first / busy),
                    bar(sum.first / busy)});
  }
  screen.table(rows);
}

std::int64_t capacity_of(const Trial& trial) {
  return std::llround(trial.world.settings.gpu_memory_mib * (1U << 20U));
}

MemoryUse fullest_card(const Trial& trial) {
  return std::ranges::max(trial.state.ranks, {},
                          [](const RankState& rank) { return rank.memory.total(); })
      .memory;
}

// "-" stands for a figure that was not measured, and "nan" for one that a NaN loss has spoiled.
std::string text_of(const Measure& measure, const Trial& trial) {
  const double value = measure.of(trial.evidence.metrics());
  const bool diverged = std::isnan(trial.state.ranks[0].latest.global_loss);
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

void show_profile(Screen& screen, const Trial& trial, int rank) {
  const std::vector<StepMetrics> steps = steps_of_rank(trial.evidence.metrics(), rank);
  if (steps.empty())
    return screen.line(
        {fmt::format("Rank {} finished no step, so there is nothing to profile.", rank)});
  const StepMetrics mean = mean_of(steps);
  const StepTimes& times = mean.times;
  screen.paragraph(
      {fmt::format(
           "Rank {}, mean of {}, {}: {:.1f} ms a step, {:.0f} tokens a second, GPU busy {}.", rank,
           counted(steps.size(), "step"), times.label(), times.total_ms(), mean.tokens_per_second(),
           percent(times.utilisation())),
       Style::kBold});
  std::vector<Strings> rows = {{"phase", "ms", "share", ""}};
  for (int phase = 0; phase < StepTimes::kPhases; ++phase) {
    const double share = times.phase_ms[phase] / times.total_ms();
    rows.push_back({StepTimes::kNames[phase], fmt::format("{:.1f}", times.phase_ms[phase]),
                    percent(share), bar(share)});
  }
  screen.table(rows);
  if (!std::isnan(mean.grad_noise)) screen.line({"  Gradient noise: " + percent(mean.grad_noise)});

  const Traces traces = read_traces(trial.paths.trace());
  const auto trace = traces.find(rank);
  if (trace == traces.end()) return;
  screen.line();
  screen.line({{fmt::format("Step {}, from left to right", steps.at(trace->second.size() - 1).step),
                Style::kBold}});
  show_strip(screen, trace->second.back());
  show_gaps(screen, trace->second.back());
  screen.line();
  show_operations(screen, trace->second.back());
  screen.line({{"Perfetto opens " + trial.paths.trace().string(), Style::kDim}});
}

void show_memory(Screen& screen, const Trial& trial, int rank) {
  const RankState& state = trial.state.ranks.at(rank);
  const MemoryUse& memory = state.memory;
  const std::int64_t capacity = capacity_of(trial);
  screen.line({{fmt::format("Rank {} at its peak, on a card of {}", rank, format_bytes(capacity)),
                Style::kBold}});
  std::vector<Strings> rows = {{"holds", "bytes", "share", ""}};
  const auto add = [&](const char* name, std::int64_t bytes) {
    const double share = static_cast<double>(bytes) / static_cast<double>(capacity);
    rows.push_back({name, format_bytes(bytes), percent(share), bar(share)});
  };
  for (int kind = 0; kind < MemoryUse::kKinds; ++kind)
    add(MemoryUse::kNames[kind], memory.bytes[kind]);
  add("free", capacity - memory.total());
  screen.table(rows);
  if (!state.refused.empty()) screen.paragraph(state.refused + ".", {"  Refused: ", Style::kBad});
}

void show_comparison(Screen& screen, const Plan& plan, const Trial& before, const Trial& after) {
  std::vector<Strings> rows = {{"", "before", "after", ""}};
  const auto add = [&](std::string title, auto cell, std::string remark = "") {
    rows.push_back({std::move(title), cell(before), cell(after), std::move(remark)});
  };
  const bool resized = before.state.ranks.size() != after.state.ranks.size();
  for (const std::string& name : Settings::names()) {
    const auto value = [&](const Trial& trial) { return trial.world.settings.get(name); };
    // Deadlines follow the number of ranks by themselves.
    const bool stretched = resized && (name.ends_with("_timeout_ms") || name == "grace_ms");
    if (value(before) != value(after) && !stretched) add(name, value, "changed");
  }
  if (resized) {
    add(
        "ranks", [](const Trial& trial) { return std::to_string(trial.state.ranks.size()); },
        "changed");
  }
  add("steps done",
      [](const Trial& trial) { return std::to_string(trial.state.ranks[0].latest.step); });
  add("peak memory", [](const Trial& trial) { return format_bytes(fullest_card(trial).total()); });
  const bool on_virtual_device =
      before.state.ranks[0].latest.times.modelled && after.state.ranks[0].latest.times.modelled;
  for (const Measure& measure : all_measures()) {
    const auto value = [&](const Trial& trial) { return measure.of(trial.evidence.metrics()); };
    const auto goal = std::ranges::find(plan.goals, &measure, &Goal::measure);
    const bool absent = std::isnan(value(before)) && std::isnan(value(after));
    // Wall time on the virtual device is the CPU's, and says nothing of what a card would do.
    const bool misleading = on_virtual_device && measure.timing == Measure::kByWall;
    if (goal == plan.goals.end() && (absent || misleading)) continue;
    const bool modelled = measure.timing == Measure::kByDevice && on_virtual_device;
    add(
        fmt::format("{}{}", measure.title, modelled ? " (modelled)" : ""),
        [&](const Trial& trial) { return text_of(measure, trial); },
        goal == plan.goals.end()
            ? ""
            : fmt::format("{} the goal of {}", goal->is_met_by(value(after)) ? "meets" : "misses",
                          measure.text(goal->bound)));
  }
  screen.table(rows);
}

void show_at_scale(Screen& screen, const AtScale& table, const Trial& trial) {
  screen.paragraph(table.text);
  screen.line();
  const World& world = trial.world;
  std::vector<Strings> rows = {
      {"on each card", "weights", "gradients", "optimizer", "activations", "of the card"},
      memory_row("This job, as it was",
                 memory_needed(ModelShape::of(world.settings, world.layout.world_size()),
                               world.settings.micro_batch),
                 capacity_of(trial))};
  for (const AtScale::Row& row : table.rows)
    rows.push_back(memory_row(row.label, row.memory, table.card_bytes));
  screen.table(rows);
  screen.line();
  screen.paragraph(
      {"One formula gives every row. It is exact for this job. A real framework adds its own "
       "buffers, and a fused attention kernel keeps less for long sequences.",
       Style::kDim});
}

}  // namespace rankdrill
