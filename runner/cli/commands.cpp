// The commands that are no more than a few calls into drill/.
#include "runner/cli/commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/spelling.h"
#include "runner/cli/job_view.h"
#include "runner/cli/play.h"
#include "runner/drill/run_folder.h"
#include "runner/drill/selection.h"

namespace rankdrill {
namespace {

const std::string& required_scenario(const Request& request) {
  if (request.scenarios.empty()) throw BadInput("name a scenario; 'rankdrill list' shows them");
  return request.scenarios[0];
}

Selection select_drill(const Request& request) {
  if (request.code) {
    if (!request.scenarios.empty() || request.seed) {
      throw BadInput("--code already stands for a scenario and a seed, so give neither");
    }
    Selection selection = read_code(*request.code, builtin_scenarios());
    // The scenario's own complaint would name its file.
    if (!selection.scenario.fits(selection.seed, request.layout)) {
      throw BadInput(
          "this drill does not run on that layout; leave out --nodes and --gpus-per-node");
    }
    return selection;
  }
  const Seed seed = request.seed.value_or(fresh_seed());
  if (!request.scenarios.empty())
    return {find_scenario(request.scenarios[0], request.layout), seed};
  // A given seed always picks the same drill, whatever was played before.
  constexpr std::size_t kNotRepeated = 3;
  return pick_next(builtin_scenarios(), seed, request.layout,
                   request.seed ? Strings{} : recent_scenarios(kNotRepeated));
}

}  // namespace

int drill_command(const Request& request) {
  const Selection selection = select_drill(request);
  Plan plan = selection.scenario.plan(selection.seed, request.layout);
  TrialSetup setup{choose_platform(request.platform), make_run_folder(), request.started};
  Screen screen(STDOUT_FILENO);
  return play(screen, std::move(plan), std::move(setup));
}

int list_command(const Request& request) {
  std::vector<Strings> rows = {{"id", "family", "difficulty", "cause"}};
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  for (const Scenario& each : builtin_scenarios()) {
    rows.push_back({each.id, std::string(each.cause->family), each.difficulty,
                    std::string(each.cause->title)});
    json.push_back({{"id", each.id},
                    {"cause", each.cause->id},
                    {"family", each.cause->family},
                    {"difficulty", each.difficulty},
                    {"file", printable(each.file.string())}});
  }
  Screen screen(STDOUT_FILENO);
  if (request.json) {
    screen.line({json.dump(2)});
  } else {
    screen.table(rows);
  }
  return kExitDone;
}

int run_command(const Request& request) {
  const Plan plan = find_scenario(required_scenario(request), request.layout)
                        .plan(request.seed.value_or(fresh_seed()), request.layout);
  const Changes changes{request.fix ? &plan.fix(*request.fix) : nullptr, request.settings};
  changed_world(plan, changes);  // Refuses bad settings before anything is created.
  const Platform platform = choose_platform(request.platform);
  const fs::path folder = request.out ? claim_run_folder(*request.out) : make_run_folder();

  Screen screen(request.json ? STDERR_FILENO : STDOUT_FILENO);
  screen.line({{fmt::format("Running {}.", platform.text()), Style::kDim}});
  const Trial trial =
      run_trial(plan, changes, {platform, folder, request.started, progress_on(screen)});
  screen.line({outcome_text(trial), fmt::format(" Outcome: {}.", name_of(trial.outcome))});
  if (!request.json) show_ranks(screen, trial);
  show_goals(screen, plan, trial);
  screen.line({"The run is in " + folder.string()});
  if (request.json)
    Screen(STDOUT_FILENO).line({std::string(trim(read_file(trial.paths.summary())))});

  if (trial.reproduced() || !changes.empty()) return kExitDone;
  Screen errors(STDERR_FILENO);
  errors.line({{fmt::format("The job did not go as the scenario says, with seed {}:", plan.seed),
                Style::kBad}});
  for (const std::string& surprise : trial.surprises) errors.line({"  " + surprise});
  return kExitCheckFailed;
}

int code_command(const Request& request) {
  const std::vector<Scenario> scenarios = builtin_scenarios();
  const Scenario& scenario =
      find_named("built-in scenario", required_scenario(request), scenarios, &Scenario::id);
  Screen(STDOUT_FILENO).line({make_code(scenario.id, request.seed.value_or(fresh_seed()))});
  return kExitDone;
}

}  // namespace rankdrill
