#include "sim/control.h"

#include <fmt/format.h>
#include <unistd.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/files.h"

namespace rankdrill {
namespace {

using Json = nlohmann::ordered_json;

// Nothing once the launcher has gone.
std::optional<char> receive() {
  char byte = 0;
  const auto size =
      checked(TEMP_FAILURE_RETRY(read(kControlDescriptor, &byte, 1)), "cannot hear the launcher");
  return size == 1 ? std::optional(byte) : std::nullopt;
}

// `visit` gets each field's JSON pointer and its value.
template <class Metrics, class Visit>
void for_each_field(Metrics& metrics, Visit visit) {
  const auto field = [&](const std::string& path, auto& value) {
    visit(Json::json_pointer("/" + path), value);
  };
  field("rank", metrics.rank);
  field("step", metrics.step);
  field("loss", metrics.loss);
  field("global_loss", metrics.global_loss);
  field("held_out_loss", metrics.held_out_loss);
  field("grad_norm", metrics.grad_norm);
  field("grad_noise", metrics.grad_noise);
  field("learning_rate", metrics.learning_rate);
  field("loss_scale", metrics.loss_scale);
  field("tokens", metrics.tokens);
  field("labels", metrics.labels);
  field("global_tokens", metrics.global_tokens);
  for (int kind = 0; kind < MemoryUse::kKinds; ++kind) {
    field(fmt::format("memory/{}", MemoryUse::kNames[kind]), metrics.memory.bytes[kind]);
  }
  field("step_ms", metrics.step_ms);
  field("wait_ms", metrics.wait_ms);
  field("cpu_wait_ms", metrics.cpu_wait_ms);
  field("host_bytes", metrics.host_bytes);
  const char* times = metrics.times.label();
  for (int phase = 0; phase < StepTimes::kPhases; ++phase) {
    field(fmt::format("{}/{}_ms", times, StepTimes::kNames[phase]), metrics.times.phase_ms[phase]);
  }
  field(fmt::format("{}/busy_ms", times), metrics.times.busy_ms);
}

Json to_json(const StepMetrics& metrics) {
  Json json;
  for_each_field(metrics,
                 [&](const Json::json_pointer& at, const auto& value) { json[at] = value; });
  json["peak_bytes"] = metrics.memory.total();
  json[metrics.times.label()]["utilisation"] = metrics.times.utilisation();
  json[metrics.times.label()]["tokens_per_second"] = metrics.tokens_per_second();
  return json;
}

StepMetrics from_json(const Json& json) {
  StepMetrics metrics;
  metrics.times.modelled = json.contains("modelled");
  for_each_field(metrics, [&]<class T>(const Json::json_pointer& at, T& value) {
    if (!json.contains(at)) return;  // The folder is from a release without this field.
    value = json.at(at).is_null() ? std::numeric_limits<T>::quiet_NaN() : json.at(at).get<T>();
  });
  return metrics;
}

Json to_json(const std::vector<TimeSpan>& spans) {
  Json json = Json::array();
  for (const TimeSpan& span : spans) json.push_back({span.name, span.start_ms, span.duration_ms});
  return json;
}

std::vector<TimeSpan> spans_from_json(const Json& json) {
  std::vector<TimeSpan> spans;
  for (const Json& span : json) spans.push_back({span.at(0), span.at(1), span.at(2)});
  return spans;
}

}  // namespace

std::string encode(const StepMetrics& metrics) { return to_json(metrics).dump(); }

StepMetrics decode_metrics(std::string_view line) { return from_json(Json::parse(line)); }

std::string encode(const RankEvent& event) {
  return Json{{"kind", event.kind},
              {"metrics", to_json(event.metrics)},
              {"phases", to_json(event.trace.phases)},
              {"operations", to_json(event.trace.operations)},
              {"refused", event.refused},
              {"start", {event.start.world_size, event.start.settings, event.start.data}}}
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<RankEvent> decode_event(std::string_view line) try {
  const Json json = Json::parse(line);
  const Json& start = json.at("start");
  return RankEvent{json.at("kind").get<RankEvent::Kind>(),
                   from_json(json.at("metrics")),
                   {spans_from_json(json.at("phases")), spans_from_json(json.at("operations"))},
                   json.at("refused"),
                   {start.at(0), start.at(1), start.at(2)}};
} catch (const Json::exception&) {
  return std::nullopt;
}

std::string encode(const std::vector<HookRequest>& requests) {
  Json json = Json::array();
  for (const auto& [name, step, amount, duration_ms] : requests) {
    json.push_back({name, step, amount, duration_ms});
  }
  return json.dump();
}

std::vector<HookRequest> LauncherLink::receive_hooks() const {
  if (!connected_) return {};
  std::string line;
  while (const auto byte = receive()) {
    if (*byte == '\n') break;
    line += *byte;
  }
  std::vector<HookRequest> requests;
  for (const Json& each : Json::parse(line)) {
    requests.push_back({each.at(0), each.at(1), each.at(2), each.at(3)});
  }
  return requests;
}

void LauncherLink::send(const RankEvent& event) {
  if (!connected_) return;
  const std::lock_guard lock(mutex_);
  write_all(kControlDescriptor, encode(event) + "\n", "to the launcher");
}

void LauncherLink::send_and_wait(const RankEvent& event) {
  if (!connected_) return;
  send(event);
  receive();
}

}  // namespace rankdrill
