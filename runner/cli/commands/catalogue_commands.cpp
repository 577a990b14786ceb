// `rankdrill list` and `rankdrill code`.
#include <fmt/format.h>
#include <unistd.h>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/spelling.h"
#include "base/unicode.h"
#include "runner/catalogue/availability.h"
#include "runner/catalogue/catalogue.h"
#include "runner/cli/commands.h"
#include "runner/cli/planning.h"
#include "runner/files/folders.h"
#include "runner/record/tracks.h"
#include "runner/screen/views/where_view.h"

namespace rankdrill {
namespace {

int list_tracks(const Request& request) {
  Screen screen(STDOUT_FILENO);
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  for (const Track& track : all_tracks()) {
    json.push_back({{"id", track.id},
                    {"title", track.title},
                    {"summary", track.summary},
                    {"scenarios", track.scenarios}});
    if (request.json) continue;
    screen.paragraph({fmt::format("{} ({})", track.title, counted(track.scenarios.size(), "drill")),
                      Style::kBold},
                     {fmt::format("{:19}", track.id), Style::kAccent});
    screen.paragraph(track.summary, fmt::format("{:19}", ""));
    screen.line();
  }
  screen.line({request.json ? Span(json.dump(2))
                            : Span("'rankdrill drill --track ID' plays one.", Style::kDim)});
  return kExitDone;
}

int list_causes(const Request& request) {
  check_site_causes();
  std::vector<Strings> rows = {{"id", "family", "from", "title"}};
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  for (const Cause* each : causes_known_to_triage()) {
    if (each->triage_only && is_in_catalogue(each->id)) continue;  // The site has redefined it.
    rows.push_back({each->id, each->family, each->is_built_in ? "built in" : "your site",
                    each->title + (each->triage_only ? " (triage only)" : "")});
    json.push_back({{"id", each->id},
                    {"family", each->family},
                    {"title", each->title},
                    {"built_in", each->is_built_in},
                    {"triage_only", each->triage_only},
                    {"file", printable(each->file.string())}});
  }
  Screen screen(STDOUT_FILENO);
  if (request.json) {
    screen.line({json.dump(2)});
  } else {
    screen.table(rows);
  }
  return kExitDone;
}

// For an instructor whose class is partly with PyTorch and partly without. Empty if that makes no
// difference to the answer.
std::string what_pytorch_changes(const Scenario& scenario, Seed seed) {
  if (needs_pytorch(scenario))
    return "This drill needs PyTorch. A learner who lacks it is told how to get it.";
  if (!scenario.fits(seed, {})) return "";
  const Plan without = scenario.plan(seed, {});
  const Plan with =
      scenario.plan(seed, {}, Difficulty::kEasy, make_workload({pytorch_workload()})->profile());
  if (with.fault_descriptions == without.fault_descriptions &&
      with.culprit().text() == without.culprit().text())
    return "";
  const auto fault_in = [](const Plan& plan) {
    return fmt::format("{} Culprit: {}.", fmt::join(plan.fault_descriptions, " "),
                       plan.culprit().text());
  };
  return fmt::format(
      "Every learner gets the same cause, but its form depends on the job. For one form, have "
      "them all give the same --workload.\n  pytorch:  {}\n  built-in: {}",
      fault_in(with), fault_in(without));
}

}  // namespace

int list_command(const Request& request) {
  if (request.tracks) return list_tracks(request);
  if (request.causes) return list_causes(request);
  std::vector<Strings> rows = {{"id", "family", "difficulty", "cause"}};
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  const std::vector<Scenario> scenarios = Catalogue(request.scenario_folder).all();
  for (const Scenario& each : scenarios) {
    rows.push_back({each.id, each.cause->family, name_of(each.difficulty), each.cause->title});
    json.push_back({{"id", each.id},
                    {"cause", each.cause->id},
                    {"family", each.cause->family},
                    {"difficulty", name_of(each.difficulty)},
                    {"file", printable(each.file.string())}});
    if (!request.where || !request.json) continue;
    json.back()["runs_on"] = places_of(each);
    json.back()["workloads"] = workloads_of(each);
  }
  Screen screen(STDOUT_FILENO);
  if (request.json) {
    screen.line({json.dump(2)});
  } else if (request.where) {
    for (const std::string& line : where_table(scenarios)) screen.line({line});
  } else {
    screen.table(rows);
  }
  return kExitDone;
}

int code_command(const Request& request) {
  if (names_a_path(required_scenario(request)))
    throw BadInput("a code stands for an id, so give that, with --scenarios for its folder");
  const std::vector<Scenario> scenarios = Catalogue(request.scenario_folder).all();
  const Scenario& scenario =
      find_named("scenario", required_scenario(request), scenarios, &Scenario::id);
  const Seed seed = request.seed.value_or(fresh_seed());
  Screen(STDOUT_FILENO).line({make_code(scenario.id, seed)});
  for (const std::string& line : split_lines(what_pytorch_changes(scenario, seed)))
    Screen(STDERR_FILENO).line({{line, Style::kDim}});
  return kExitDone;
}

}  // namespace rankdrill
