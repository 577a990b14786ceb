#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "runner/cli/commands.h"
#include "runner/cli/screen.h"
#include "runner/drill/verification.h"

namespace rankdrill {
namespace {

void show(Screen& screen, const Verdict& verdict) {
  const Fix* fix = verdict.fix;
  const std::string claim =
      fix == nullptr ? "goes as planned"
                     : fmt::format("fix {} {}", fix->id, fix->cures ? "cures" : "does not cure");
  screen.line({verdict.problems.empty() ? Span("ok   ", Style::kGood) : Span("FAIL ", Style::kBad),
               fmt::format("{} seed {}: {}", verdict.plan->scenario, verdict.plan->seed, claim)});
  for (const std::string& problem : verdict.problems) screen.line({"     " + problem});
  if (!verdict.problems.empty()) screen.line({"     the run is in " + verdict.folder.string()});
}

}  // namespace

int verify_command(const Request& request) {
  std::vector<Scenario> scenarios;
  for (const std::string& name : request.scenarios)
    scenarios.push_back(find_scenario(name, request.layout));
  if (scenarios.empty()) {
    scenarios = builtin_scenarios();
    std::erase_if(scenarios, [&](const Scenario& each) { return !each.fits(0, request.layout); });
  }
  const Platform platform = choose_platform(request.platform);
  const bool one_at_a_time = platform.slowness(request.layout) > 1;
  const VerifyOptions options{
      .first_seed = request.seed.value_or(1),
      .seeds = request.seeds,
      .faults_only = request.faults_only,
      .jobs = request.jobs.value_or(one_at_a_time ? 1 : std::min(usable_cores(), 8)),
      .layout = request.layout};

  Screen screen(STDOUT_FILENO);
  screen.line({{fmt::format("Verifying {} with {}.", counted(scenarios.size(), "scenario"),
                            platform.text()),
                Style::kDim}});
  int passed = 0;
  int failed = 0;
  verify(scenarios, platform, options, [&](const Verdict& verdict) {
    ++(verdict.problems.empty() ? passed : failed);
    show(screen, verdict);
  });
  screen.line({{fmt::format("{} passed, {} failed", passed, failed),
                failed == 0 ? Style::kGood : Style::kBad}});
  return failed == 0 ? kExitDone : kExitCheckFailed;
}

}  // namespace rankdrill
