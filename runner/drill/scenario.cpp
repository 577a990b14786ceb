#include "runner/drill/scenario.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/cluster/platform.h"
#include "runner/drill/plan_reader.h"

namespace rankdrill {
namespace {
constexpr int kScenarioFormat = 1;
constexpr int kMostLooks = 32;
}  // namespace

struct Scenario::Document {
  toml::table root;
};

Scenario::Scenario(const fs::path& file, Layout layout)
    : file(file), document_(std::make_shared<Document>(Document{parse_toml_file(file)})) {
  const Variables none;
  const Entry root(document_->root, "the scenario", none);
  // Before the keys, which a newer format may have added to.
  if (const auto format = root.find("format");
      format && format->integer(1, INT32_MAX) != kScenarioFormat) {
    format->fail(
        fmt::format("this rankdrill reads format {}; the file needs a newer one", kScenarioFormat));
  }
  root.allow_only({"format", "id",      "cause", "difficulty", "page",     "culprit", "outcome",
                   "hints",  "vary",    "job",   "look",       "fault",    "sign",    "option",
                   "fix",    "debrief", "needs", "goal",       "question", "at_scale"});
  root["format"];

  id = read_id(root["id"]);
  cause = &read_cause(root["cause"]);
  difficulty = root["difficulty"].text();
  root["difficulty"].one_of({"easy", "medium", "hard"});
  looks = std::max(1, static_cast<int>(root.items_of("look").size()));
  if (looks > kMostLooks) root["look"].fail(fmt::format("the limit is {} looks", kMostLooks));
  for (int look = 0; look < looks; ++look) plan(look, layout);
}

Plan Scenario::plan(Seed seed, Layout layout) const {
  return read_plan(document_->root, seed, layout);
}

bool Scenario::fits(Seed seed, Layout layout) const {
  try {
    plan(seed, layout);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

std::vector<Scenario> builtin_scenarios() {
  std::vector<Scenario> scenarios;
  std::error_code error;
  for (const auto& entry : fs::recursive_directory_iterator(scenario_folder(), error)) {
    if (entry.path().extension() == ".toml") scenarios.emplace_back(entry.path());
  }
  if (scenarios.empty()) {
    throw CannotRun(fmt::format("there are no scenarios in {}; run tools/start again",
                                scenario_folder().string()));
  }
  std::ranges::sort(scenarios, {}, &Scenario::id);
  return scenarios;
}

Scenario find_scenario(const std::string& id_or_path, Layout layout) {
  if (id_or_path.find_first_of("/.") != std::string::npos) return Scenario(id_or_path, layout);
  const std::vector<Scenario> scenarios = builtin_scenarios();
  return find_named("scenario", id_or_path, scenarios, &Scenario::id);
}

}  // namespace rankdrill
