#include "sim/control.h"

#include <unistd.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "base/files.h"

namespace rankdrill {
namespace {

using Json = nlohmann::ordered_json;

template <class Metrics, class Visit>
void for_each_field(Metrics& metrics, Visit visit) {
  visit("rank", metrics.rank);
  visit("step", metrics.step);
  visit("loss", metrics.loss);
  visit("global_loss", metrics.global_loss);
  visit("grad_norm", metrics.grad_norm);
  visit("learning_rate", metrics.learning_rate);
  visit("tokens", metrics.tokens);
  visit("peak_bytes", metrics.peak_bytes);
  visit("step_ms", metrics.step_ms);
}

Json to_json(const StepMetrics& metrics) {
  Json json;
  for_each_field(metrics, [&](const char* name, const auto& value) { json[name] = value; });
  return json;
}

StepMetrics from_json(const Json& json) {
  StepMetrics metrics;
  for_each_field(metrics, [&]<class T>(const char* name, T& value) {
    value = json.at(name).is_null() ? std::numeric_limits<T>::quiet_NaN() : json[name].get<T>();
  });
  return metrics;
}

}  // namespace

std::string encode(const StepMetrics& metrics) { return to_json(metrics).dump(); }

StepMetrics decode_metrics(std::string_view line) { return from_json(Json::parse(line)); }

std::string encode(const RankEvent& event) {
  return Json{{"kind", event.kind}, {"metrics", to_json(event.metrics)}}.dump();
}

RankEvent decode_event(std::string_view line) {
  const Json json = Json::parse(line);
  return {json.at("kind").get<RankEvent::Kind>(), from_json(json.at("metrics"))};
}

void LauncherLink::send(const RankEvent& event) {
  if (!connected_) return;
  const std::lock_guard lock(mutex_);
  write_all(kControlDescriptor, encode(event) + "\n", "to the launcher");
}

void LauncherLink::send_and_wait(RankEvent::Kind kind) {
  if (!connected_) return;
  send({kind});
  char leave = 0;
  checked(TEMP_FAILURE_RETRY(read(kControlDescriptor, &leave, 1)), "cannot hear the launcher");
}

}  // namespace rankdrill
