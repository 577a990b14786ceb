#include "runner/launcher/trace_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace rankdrill {
namespace {

using Json = nlohmann::json;

// Each rank is a process with these two tracks. The format counts in microseconds.
enum TraceTrack { kPhases = 1, kOperations = 2 };

// Perfetto takes process 0 for the kernel's idle task.
int process_of(int rank) { return rank + 1; }

Json name_event(const char* kind, int rank, TraceTrack track, const std::string& name) {
  return {{"ph", "M"},
          {"name", kind},
          {"pid", process_of(rank)},
          {"tid", track},
          {"args", {{"name", name}}}};
}

// Whole microseconds, from both ends, so that rounding never makes neighbours overlap.
Json span_event(const TimeSpan& span, int rank, TraceTrack track, std::size_t step) {
  const std::int64_t start = std::llround(1000 * span.start_ms);
  const std::int64_t end = std::llround(1000 * (span.start_ms + span.duration_ms));
  return {{"ph", "X"},   {"name", span.name},  {"pid", process_of(rank)}, {"tid", track},
          {"ts", start}, {"dur", end - start}, {"args", {{"step", step}}}};
}

}  // namespace

void write_traces(const fs::path& file, const Traces& traces, std::string_view label) {
  Json events = Json::array();
  for (const auto& [rank, steps] : traces) {
    events.push_back(
        name_event("process_name", rank, kPhases, fmt::format("rank {} ({} times)", rank, label)));
    events.push_back(name_event("thread_name", rank, kPhases, "phases"));
    events.push_back(name_event("thread_name", rank, kOperations, "GPU"));
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (const TimeSpan& span : steps[i].phases)
        events.push_back(span_event(span, rank, kPhases, i + 1));
      for (const TimeSpan& span : steps[i].operations)
        events.push_back(span_event(span, rank, kOperations, i + 1));
    }
  }
  write_file(file, Json{{"traceEvents", events}, {"displayTimeUnit", "ms"}}.dump() + "\n");
}

Traces traces_of_phases(const std::vector<StepMetrics>& metrics) {
  constexpr int kRanks = 8;
  constexpr std::size_t kSteps = 3;
  Traces traces;
  std::map<int, double> clocks_ms;
  for (const StepMetrics& step : metrics) {
    if (step.rank >= kRanks || traces[step.rank].size() == kSteps) continue;
    StepTrace& trace = traces[step.rank].emplace_back();
    for (int phase = 0; phase < StepTimes::kPhases; ++phase) {
      const double ms = step.times.phase_ms[phase];
      trace.phases.push_back({StepTimes::kNames[phase], clocks_ms[step.rank], ms});
      clocks_ms[step.rank] += ms;
    }
  }
  return traces;
}

Traces read_traces(const fs::path& file) {
  const Json document = Json::parse(read_file(file));
  Traces traces;
  for (const Json& event : document.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    std::vector<StepTrace>& steps = traces[event.at("pid").get<int>() - process_of(0)];
    if (event.at("args").at("step") != steps.size()) steps.emplace_back();
    StepTrace& step = steps.at(steps.size() - 1);
    (event.at("tid") == kPhases ? step.phases : step.operations)
        .push_back({event.at("name"), event.at("ts").get<double>() / 1000,
                    event.at("dur").get<double>() / 1000});
  }
  return traces;
}

}  // namespace rankdrill
