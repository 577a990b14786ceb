// A run, with no more than its folder lets a learner read.
#include <fmt/format.h>

#include "runner/evidence/alike.h"
#include "runner/evidence/lines.h"
#include "runner/evidence/tracebacks.h"
#include "runner/launcher/trace_file.h"
#include "runner/run/summary.h"
#include "runner/web/views/views.h"

namespace rankdrill::web {
namespace {

// Long runs are thinned, to about as many points as a chart is wide. A step that is not finite
// stays.
Json metrics_json(const RunResult& result) {
  constexpr int kMostSteps = 1000;
  if (result.evidence.metrics().empty()) return Json::array();
  const int stride = 1 + result.state.ranks[0].latest.step / kMostSteps;
  Json json = Json::array();
  std::vector<bool> was_finite(result.state.ranks.size(), true);
  for (const StepMetrics& each : result.evidence.metrics()) {
    const bool is_finite = std::isfinite(each.loss + each.grad_norm);
    if (each.step % stride != 0 && is_finite == was_finite[each.rank]) continue;
    was_finite[each.rank] = is_finite;
    json.push_back({{"rank", each.rank},
                    {"step", each.step},
                    {"loss", each.loss},
                    {"grad_norm", each.grad_norm},
                    {"learning_rate", each.learning_rate},
                    {"peak_bytes", each.memory.total()},
                    {"host_bytes", each.host_bytes},
                    {"step_ms", each.step_ms},
                    {"wait_ms", each.wait_ms},
                    {"device_ms", each.times.total_ms()}});
  }
  return json;
}

Json collectives_json(const Evidence& evidence) {
  std::vector<const Line*> lines;
  for (const Line& line : evidence.lines()) {
    if (line.source->name == "collectives") lines.push_back(&line);
  }
  Json json = Json::array();
  for (const CollectiveCall& call : collectives_in(lines)) {
    json.push_back({{"rank", call.rank},
                    {"number", call.number},
                    {"operation", call.operation},
                    {"state", call.state},
                    {"file", call.line->source->path},
                    {"line", call.line->line_in_file}});
  }
  return json;
}

// The positions of their lines, among all the lines of the run.
Json tracebacks_json(const Evidence& evidence) {
  Json json = Json::array();
  for (const Traceback& each : tracebacks_in(evidence.lines())) {
    for (const Line* line : each.lines) json.push_back(line->number - 1);
  }
  return json;
}

Json alike_json(const Evidence& evidence) {
  Json json = Json::array();
  if (!is_worth_folding(evidence)) return json;
  std::vector<const Line*> lines;
  for (const Line& line : evidence.lines()) lines.push_back(&line);
  for (const AlikeLines& each : fold_alike(lines)) {
    if (each.lines.size() == 1) continue;
    Json& alike = json.emplace_back(Json{{"label", each.label}, {"text", clipped(each.text)}});
    for (const Line* line : each.lines) alike["lines"].push_back(line->number - 1);
  }
  return json;
}

Json time_json(const RunResult& result, int rank, const Traces& traces) {
  const std::vector<StepMetrics> steps = steps_of_rank(result.evidence.metrics(), rank);
  if (steps.empty()) return nullptr;
  const StepMetrics mean = mean_of(steps);
  Json json = {{"utilisation", mean.times.utilisation()},
               {"tokens_per_second", mean.tokens_per_second()},
               {"grad_noise", mean.grad_noise},
               {"operations", Json::array()}};
  for (int phase = 0; phase < StepTimes::kPhases; ++phase)
    json["phases"].push_back(
        {{"name", StepTimes::kNames[phase]}, {"ms", mean.times.phase_ms[phase]}});
  if (const auto trace = traces.find(rank); trace != traces.end()) {
    for (const OperationTime& each : longest_operations(trace->second.back()))
      json["operations"].push_back({{"name", each.name}, {"calls", each.calls}, {"ms", each.ms}});
  }
  return json;
}

Json profiles_json(const RunResult& result) {
  if (result.state.ranks.empty()) return Json::array();
  // The folder may have been pruned since the rest of the run was read.
  const Traces traces =
      fs::exists(result.paths.trace()) ? read_traces(result.paths.trace()) : Traces{};
  Json json = Json::array();
  for (const RankState& state : result.state.ranks) {
    const int rank = static_cast<int>(json.size());
    Json& profile = json.emplace_back(Json{{"rank", rank},
                                           {"capacity_bytes", capacity_of(result)},
                                           {"refused", state.refused},
                                           {"time", time_json(result, rank, traces)}});
    for (int kind = 0; kind < MemoryUse::kKinds; ++kind)
      profile["memory"].push_back(
          {{"name", MemoryUse::kNames[kind]}, {"bytes", state.memory.bytes[kind]}});
  }
  return json;
}

Json source_json(const Source& source) {
  return {{"file", source.path}, {"label", source_name(source)}, {"node", source.node},
          {"rank", source.rank}, {"name", source.name},          {"log", source.is_log}};
}

}  // namespace

std::string clipped(std::string_view text) {
  constexpr std::size_t kLongest = 8192;
  return text.size() > kLongest ? fmt::format("{} […]", text.substr(0, kLongest))
                                : std::string(text);
}

std::string stream_name(const fs::path& folder, bool final) {
  return fmt::format("{}-{:x}", final ? "final" : "live",
                     std::hash<std::string>()(folder.filename()));
}

Json run_view(const Plan& plan, const RunResult& result, const RunResult* first) {
  Json json = {{"outcome", plan.recorded ? recording_sentence(plan, result.evidence)
                                         : outcome_sentence(result)},
               {"progress", progress_sentence(result)},
               {"tracebacks", tracebacks_json(result.evidence)},
               {"alike", alike_json(result.evidence)},
               {"goals", goal_sentences(plan, result)},
               {"ranks", room::ranks_json(result.world, result.state, true)},
               {"metrics", metrics_json(result)},
               {"modelled", !plan.recorded && result.platform.offers(Capability::kVirtualGpus)},
               {"collectives", collectives_json(result.evidence)},
               {"profiles", profiles_json(result)},
               {"nodes", Json::array()},
               {"comparison", nullptr}};
  for (const Node& node : result.world.nodes)
    json["nodes"].push_back({{"name", node.name}, {"address", node.address}});
  if (first != nullptr) json["comparison"] = comparison_table(plan, *first, result);
  return json;
}

// A source's index is its place in order of first appearance, so it is the same on every page.
LinesPage lines_view(const std::vector<Line>& lines, std::size_t from, const std::string& stream,
                     bool final) {
  constexpr std::size_t kPageBytes = 512U << 10U;
  std::unordered_map<const Source*, std::size_t> indices;
  Json sources = Json::array();
  for (const Line& line : lines) {
    if (indices.try_emplace(line.source, sources.size()).second)
      sources.push_back(source_json(*line.source));
  }
  std::string rows;
  std::size_t end = from;
  while (end < lines.size() && rows.size() < kPageBytes) {
    const Line& line = lines[end++];
    rows += fmt::format("{}[{},{},{},{},{}]", rows.empty() ? "" : ",", indices[line.source],
                        line.line_in_file, room::to_text(time_of_day(line)),
                        static_cast<int>(level_of(line)), room::to_text(clipped(body_of(line))));
  }
  return {fmt::format(R"({{"stream":"{}","final":{},"total":{},"sources":{},"lines":[{}]}})",
                      stream, final, lines.size(), room::to_text(sources), rows),
          end};
}

}  // namespace rankdrill::web
