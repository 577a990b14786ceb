// `rankdrill run`.
#include <fmt/format.h>
#include <unistd.h>

#include "runner/catalogue/catalogue.h"
#include "runner/cli/commands.h"
#include "runner/cli/planning.h"
#include "runner/files/folders.h"
#include "runner/run/pruning.h"
#include "runner/run/run_folder.h"
#include "runner/screen/views/job_view.h"

namespace rankdrill {
namespace {

// The plan that has the fix, which in a compound incident may be the second, and the changes.
std::pair<const Plan&, Changes> stage_of(const Plan& whole, const Request& request) {
  if (!request.fix) return {whole, {nullptr, request.settings}};
  const auto [stage, fix] = whole.find_fix(*request.fix);
  return {*stage, {fix, request.settings}};
}

}  // namespace

int run_command(const Request& request) {
  const Selection selection{
      Catalogue(request.scenario_folder, request.layout).find(required_scenario(request)),
      request.seed.value_or(fresh_seed())};
  Plan whole = plan_of(request, selection);
  const auto tried = stage_of(whole, request);
  changed_world(tried.first, tried.second);  // Bad input comes before what the machine lacks.
  const Platform chosen = choose_platform(request.platform);
  Screen screen(request.json ? STDERR_FILENO : STDOUT_FILENO);
  whole = plan_on(screen, chosen, request, selection);
  const auto [plan, changes] = stage_of(whole, request);
  const Platform platform = platform_for(plan, chosen);
  changed_world(plan, changes, platform);
  std::optional<RunLease> lease;
  const fs::path folder = request.out ? claim_run_folder(*request.out) : lease.emplace().folder();
  if (request.out) keep_run(folder);

  screen.line({{fmt::format("Running {}.", platform.text(plan.world)), Style::kDim}});
  if (const auto note = sockets_note(platform, plan.world)) screen.line({{*note, Style::kDim}});
  if (const auto note = compiled_code_note(platform)) screen.line({{*note, Style::kDim}});
  const RunResult result =
      run_plan(plan, changes, {platform, folder, request.started, progress_on(screen)});
  screen.line({outcome_text(result), fmt::format(" Outcome: {}.", name_of(result.outcome))});
  if (!request.json) show_ranks(screen, result);
  show_goals(screen, plan, result);
  show_pruning_note(screen, folder);
  screen.line({"The run is in " + folder.string()});
  if (request.json)
    Screen(STDOUT_FILENO).line({std::string(trim(read_file(result.paths.summary())))});

  if (result.reproduced() || !changes.empty()) return kExitDone;
  Screen errors(STDERR_FILENO);
  errors.line({{fmt::format("The job did not go as the scenario says, with seed {}:", plan.seed),
                Style::kBad}});
  for (const std::string& surprise : result.surprises) errors.line({"  " + surprise});
  return kExitCheckFailed;
}

}  // namespace rankdrill
