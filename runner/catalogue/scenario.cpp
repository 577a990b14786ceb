#include "runner/catalogue/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runner/catalogue/plan_reader.h"
#include "runner/catalogue/workload_keys.h"
#include "runner/causes/saved_causes.h"
#include "runner/files/folders.h"
#include "runner/workload/registry.h"

namespace rankdrill {
namespace {

constexpr int kScenarioFormat = 1;
constexpr int kMostVariants = 32;

// A built-in scenario's file is named for its id.
std::vector<fs::path> builtin_files() {
  std::vector<fs::path> files = toml_files_under(scenario_folder());
  if (files.empty()) {
    throw CannotRun(fmt::format("there are no scenarios in {}; build or install rankdrill again",
                                scenario_folder().string()));
  }
  std::ranges::sort(files, {}, &fs::path::stem);
  return files;
}

void check_top_level_keys(const Entry& root) {
  root.allow_only(root.find("stages")
                      ? Strings{"format", "id", "difficulty", "stages", "lesson"}
                      : Strings{"format",  "id",       "cause",     "difficulty",  "page",
                                "culprit", "outcome",  "hints",     "vary",        "job",
                                "look",    "fault",    "sign",      "option",      "fix",
                                "debrief", "needs",    "goal",      "question",    "at_scale",
                                "fabric",  "adapters", "scheduler", kSavedCauseKey});
}

Strings keys_written_for(const toml::table& root) {
  Strings keys;
  for (const WorkloadProfile& workload : keyed_workloads()) {
    const std::string& key = workload.scenario_key;
    if (root.contains(key) && includes_workload(*root.get(key))) keys.push_back(key);
  }
  return keys;
}

Scenario read_stage(const Entry& entry) {
  const Entry name = entry.is_table() ? entry["scenario"] : entry;
  const std::vector<fs::path> files = builtin_files();
  Strings ids;
  for (const fs::path& file : files) ids.push_back(file.stem());
  const fs::path& file = files[name.one_of(ids)];
  if (parse_toml(read_toml_text(file), file).contains("stages"))
    name.fail("a stage cannot itself have stages");
  return Scenario(file, {}, Scenario::kNoVariant);
}

}  // namespace

struct Scenario::Document {
  struct Stage {
    Scenario scenario;
    std::optional<int> variant;
  };
  std::string text;
  toml::table root;
  std::shared_ptr<const OwnCauses> own_causes;
  std::vector<Stage> stages;  // None, or the two of a compound incident.
  Strings keys;               // Of the workloads that it has been written for.
  mutable std::map<std::string, toml::table> by_key;

  const toml::table& root_for(const std::string& key, const fs::path& file) const {
    if (std::ranges::count(keys, key) == 0) return root;
    if (!by_key.contains(key)) {
      toml::table rewritten = parse_toml(text, file);
      rewrite_for_workload(rewritten, key);
      check_top_level_keys(Entry(rewritten, "the scenario"));
      by_key.emplace(key, std::move(rewritten));
    }
    return by_key.at(key);
  }
};

Scenario::Scenario(const fs::path& file, Layout layout, Check check)
    : Scenario(read_toml_text(file), file, layout, check) {}

Scenario::Scenario(std::string text, fs::path origin, Layout layout, Check check)
    : file(std::move(origin)) {
  const auto document = std::make_shared<Document>(Document{.root = parse_toml(text, file)});
  document->text = std::move(text);
  document_ = document;
  const Variables none;
  const Entry root(document->root, "the scenario", none);
  // Before the keys, which a newer format may have added to.
  if (const auto format = root.find("format");
      format && format->integer(1, INT32_MAX) != kScenarioFormat) {
    format->fail(
        fmt::format("this rankdrill reads format {}; the file needs a newer one", kScenarioFormat));
  }
  document->keys = keys_written_for(document->root);
  rewrite_for_workload(document->root, "");
  const auto stages = root.find("stages");
  check_top_level_keys(root);
  root["format"];  // Fails if it is absent. A misspelt one has been named by now.
  id = read_id(root["id"]);
  difficulty = static_cast<Difficulty>(root["difficulty"].one_of(difficulty_names()));

  document->own_causes = read_saved_causes(document->root);
  if (stages) {
    if (stages->items().size() != 2) stages->fail("a compound incident has two stages");
    for (const Entry& entry : stages->items()) {
      auto& stage = document->stages.emplace_back(Document::Stage{read_stage(entry)});
      if (entry.is_table()) {
        entry.allow_only({"scenario", "look"});
        stage.variant = entry["look"].integer(1, stage.scenario.variants) - 1;
      } else {
        variants = std::max(variants, stage.scenario.variants);
      }
    }
    cause = document->stages[0].scenario.cause;
  } else {
    cause = &read_cause(root["cause"], *document->own_causes);
    document->text += site_causes_to_save(document->text, document->root);
    variants = std::max(1, static_cast<int>(root.items_of("look").size()));
    if (variants > kMostVariants)
      root["look"].fail(fmt::format("the limit is {} variants", kMostVariants));
  }
  for (int variant = 0; check == kEveryVariant && variant < variants; ++variant) {
    PlanRequest request{.seed = static_cast<Seed>(variant), .layout = layout, .checks_facts = true};
    plan_for(request);
    for (const WorkloadProfile& workload : keyed_workloads()) {
      request.workload = workload;
      if (std::ranges::count(document->keys, workload.scenario_key) > 0) plan_for(request);
    }
  }
}

Plan Scenario::plan(Seed seed, Layout layout, Difficulty level,
                    const WorkloadProfile& workload) const {
  return plan_for({seed, layout, level, workload});
}

Plan Scenario::plan_for(const PlanRequest& request) const {
  const std::string& key = request.workload.scenario_key;
  // One that was not written for the workload is still planned, to say so and to show what it is.
  if (!key.empty() && !is_written_for(key)) {
    PlanRequest usual = request;
    usual.workload = {};
    Plan plan = plan_for(usual);
    plan.needs = {Capability::kFlightRecord};
    return plan;
  }
  const toml::table& root = document_->root_for(key, file);
  const auto stage_file = [&](int index) {
    const Document::Stage& stage = document_->stages[index];
    return StageFile{stage.scenario.document_->root_for(key, stage.scenario.file), stage.variant};
  };
  Plan plan = document_->stages.empty()
                  ? read_plan({.document = root, .own_causes = document_->own_causes}, request)
                  : read_compound_plan(root, stage_file(0), stage_file(1), request);
  plan.source = text();
  if (plan.next) plan.next->source = text();
  return plan;
}

bool Scenario::fits(Seed seed, Layout layout) const {
  try {
    plan(seed, layout);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

bool Scenario::is_written_for(const std::string& key) const {
  if (!is_compound()) return std::ranges::count(document_->keys, key) > 0;
  return std::ranges::all_of(document_->stages, [&](const Document::Stage& stage) {
    return stage.scenario.is_written_for(key);
  });
}

bool Scenario::is_compound() const { return !document_->stages.empty(); }

const std::string& Scenario::text() const { return document_->text; }

std::vector<Scenario> builtin_scenarios(Scenario::Check check) {
  std::vector<Scenario> scenarios;
  for (const fs::path& file : builtin_files()) scenarios.emplace_back(file, Layout{}, check);
  return scenarios;
}

std::optional<Scenario> builtin_scenario(const std::string& id) {
  for (const fs::path& file : builtin_files()) {
    if (file.stem() == id) return Scenario(file, {}, Scenario::kNoVariant);
  }
  return std::nullopt;
}

}  // namespace rankdrill
