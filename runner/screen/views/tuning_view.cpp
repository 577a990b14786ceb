#include "runner/screen/views/tuning_view.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "runner/launcher/trace_file.h"
#include "runner/run/summary.h"
#include "runner/workload/pytorch/node_install.h"

namespace rankdrill {
namespace {

std::string bar(double share) {
  constexpr int kLongest = 30;
  if (std::isnan(share)) return "";  // A share of nothing.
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

// A column for each slice of the step: its phase's initial, and how busy the GPU was.
void show_strip(Screen& screen, const StepTrace& step) {
  constexpr std::array kLevels = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t columns = screen.width() - 10;
  const double start = step.phases.front().start_ms;
  const double slice = (end_of(step.phases.back()) - start) / static_cast<double>(columns);
  std::string phases;
  std::string gpu;
  auto phase = step.phases.begin();
  for (std::size_t i = 0; i < columns; ++i) {
    const double from = start + slice * static_cast<double>(i);
    while (phase + 1 != step.phases.end() && end_of(*phase) < from + slice / 2) ++phase;
    phases += phase->name.front();
    const double busy = std::min(1.0, overlap_ms(step.operations, from, from + slice) / slice);
    gpu += kLevels.at(std::lround(busy * (kLevels.size() - 1)));
  }
  screen.line({{"  phase  " + phases, Style::kDim}});
  screen.line({{"  GPU    ", Style::kDim}, gpu});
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
  screen.paragraph(text + ".", "  GPU idle: ");
}

void show_operations(Screen& screen, const StepTrace& step) {
  constexpr std::size_t kListed = 4;
  const std::vector<OperationTime> operations = longest_operations(step);
  double busy = 0;
  for (const OperationTime& each : operations) busy += each.ms;
  Table rows = {{"operation", "calls", "µs each", "of busy time", ""}};
  for (const OperationTime& each :
       std::span(operations).first(std::min(operations.size(), kListed))) {
    rows.push_back({each.name, std::to_string(each.calls),
                    fmt::format("{:.0f}", 1000 * each.ms / each.calls), percent(each.ms / busy),
                    bar(each.ms / busy)});
  }
  screen.table(rows);
}

// The first rows of a table that another program wrote.
void show_head_of(Screen& screen, const fs::path& file) {
  constexpr std::size_t kMostLines = 14;
  const Strings lines = split_lines(trim(read_file(file)));
  for (const std::string& line : std::span(lines).first(std::min(lines.size(), kMostLines)))
    screen.line({line});
}

// Of key_averages().table(), whose dozen columns are too wide for a terminal.
Table main_columns(const std::string& table) {
  constexpr std::size_t kRows = 9;
  Table rows;
  for (std::string line : split_lines(table)) {
    RE2::GlobalReplace(&line, "  +", "\t");
    if (rows.size() < kRows && line.find("--") == std::string::npos && line.starts_with('\t'))
      rows.push_back(split_at(trim(line), '\t'));
  }
  const Strings titles = rows.empty() ? Strings{} : rows.front();
  for (Strings& row : rows) {
    Strings kept;
    for (const char* title : {"Name", "# of Calls", "Self CPU", "Self CPU %", "Self CUDA"}) {
      const auto column =
          static_cast<std::size_t>(std::ranges::find(titles, title) - titles.begin());
      if (column < std::min(titles.size(), row.size())) kept.push_back(row[column]);
    }
    row = kept;
  }
  return rows;
}

void show_recordings(Screen& screen, const RunResult& result, int rank) {
  const bool is_virtual = result.platform.offers(Capability::kVirtualGpus);
  const fs::path torch = result.paths.profiles() / fmt::format("rank-{}", rank);
  screen.line(
      {{"For the first steps' phases, open this file in Perfetto: " + result.paths.trace().string(),
        Style::kDim}});
  screen.line();
  if (const fs::path table = torch.string() + ".txt"; fs::exists(table)) {
    screen.line({{"torch.profiler, over the three steps after the first", Style::kBold}});
    screen.table(main_columns(read_file(table)));
    if (is_virtual) {
      screen.paragraph(
          {"These times are measured. The CPU does the virtual GPU's work, so the "
           "trace has PyTorch's operators and no GPU kernels.",
           Style::kDim});
    }
    screen.line(
        {{fmt::format("For the timeline, open this file in Perfetto: {}.json", torch.string()),
          Style::kDim}});
  } else if (result.world.master().environment.contains(kProfilerVariable)) {
    screen.line({{"torch.profiler wrote no trace: the job hung, or ended before its second step.",
                  Style::kDim}});
  } else {
    screen.line({{"'rerun PROFILER=torch' records three steps with torch.profiler.", Style::kDim}});
  }
  const fs::path nsight = result.paths.nsight() / result.world.node_of(rank).name;
  if (!fs::exists(nsight.string() + ".nsys-rep")) return;
  screen.line();
  screen.line({{"Nsight Systems, on this rank's node", Style::kBold}});
  if (const fs::path table = nsight.string() + ".txt"; fs::exists(table))
    show_head_of(screen, table);
  screen.line(
      {{fmt::format("For the timeline: nsys-ui {}.nsys-rep", nsight.string()), Style::kDim}});
}

// That rank's part of the diagnostic `allocator`.
void show_allocator_summary(Screen& screen, const Evidence& evidence, int rank) {
  std::vector<const Line*> summary;
  bool is_its_own = false;
  for (const Line& line : evidence.lines()) {
    if (line.source->name != "allocator") continue;
    if (!line.text.starts_with('|')) {
      is_its_own = line.text.starts_with(fmt::format("rank {}:", rank));
    } else if (is_its_own && !line.text.starts_with("|--")) {
      summary.push_back(&line);
    }
  }
  if (summary.empty()) return;
  screen.line();
  screen.line({{"torch.cuda.memory_summary(), when the evidence was taken", Style::kBold}});
  for (const Line* line : summary) screen.line({line->text});
  screen.paragraph(
      {"PyTorch does not count what NCCL and CUDA hold, so that is under 'free'. "
       "'gpus' shows it. 'allocator' numbers these lines.",
       Style::kDim});
}

}  // namespace

void show_profile(Screen& screen, const RunResult& result, int rank) {
  const std::vector<StepMetrics> steps = steps_of_rank(result.evidence.metrics(), rank);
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
  screen.paragraph(
      fmt::format("{:.0f} ms a step, {:.0f} of them in collectives{}.", mean.step_ms, mean.wait_ms,
                  times.modelled ? ", with the CPU doing the GPU's work" : ""),
      "  Wall time, as in the log: ");
  if (!std::isnan(mean.grad_noise)) screen.line({"  Gradient noise: " + percent(mean.grad_noise)});

  if (result.platform.offers(Capability::kPyTorch)) return show_recordings(screen, result, rank);
  const Traces traces = read_traces(result.paths.trace());
  const auto trace = traces.find(rank);
  if (trace == traces.end()) return;
  screen.line();
  screen.line({{fmt::format("Timeline of step {}", steps.at(trace->second.size() - 1).step),
                Style::kBold}});
  show_strip(screen, trace->second.back());
  show_gaps(screen, trace->second.back());
  screen.line();
  show_operations(screen, trace->second.back());
  screen.line(
      {{"For the full timeline, open this file in Perfetto: " + result.paths.trace().string(),
        Style::kDim}});
}

void show_memory(Screen& screen, const RunResult& result, int rank) {
  const RankState& state = result.state.ranks.at(rank);
  const MemoryUse& memory = state.memory;
  const std::int64_t capacity = capacity_of(result);
  screen.line({{fmt::format("Rank {} at its peak, on a GPU of {}", rank, format_bytes(capacity)),
                Style::kBold}});
  std::vector<Strings> rows = {{"used for", "size", "share", ""}};
  const auto add = [&](const char* name, std::int64_t bytes) {
    const double share = static_cast<double>(bytes) / static_cast<double>(capacity);
    rows.push_back({name, format_bytes(bytes), percent(share), bar(share)});
  };
  for (int kind = 0; kind < MemoryUse::kKinds; ++kind)
    add(MemoryUse::kNames[kind], memory.bytes[kind]);
  add("free", capacity - memory.total());
  screen.table(rows);
  if (!state.refused.empty()) screen.paragraph(state.refused + ".", {"  Refused: ", Style::kBad});
  show_allocator_summary(screen, result.evidence, rank);
}

void show_at_scale(Screen& screen, const FullSizeTable& table, const RunResult& result) {
  screen.paragraph(table.text);
  screen.line();
  screen.table(at_scale_table(table, result));
  screen.line();
  screen.paragraph({kAtScaleNote, Style::kDim});
}

}  // namespace rankdrill
