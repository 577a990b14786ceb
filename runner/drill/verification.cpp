#include "runner/drill/verification.h"

#include <fmt/format.h>

#include <deque>

#include "runner/cluster/command_pool.h"
#include "runner/drill/findings.h"
#include "runner/drill/run_folder.h"

namespace rankdrill {
namespace {

Command run_command(const Scenario& scenario, const Platform& platform, const Verdict& run) {
  const Layout layout = run.plan->world.layout;
  Command command{{own_program(), "run", fs::absolute(scenario.file), "--out", run.folder, "--seed",
                   std::to_string(run.plan->seed), "--nodes", std::to_string(layout.nodes),
                   "--gpus-per-node", std::to_string(layout.gpus_per_node), "--device",
                   platform.device, "--cluster", platform.cluster, "--nccl", platform.nccl}};
  if (run.fix != nullptr) command.arguments.push_back("--fix=" + run.fix->id);
  return command;
}

Strings judge(const Verdict& run, ExitStatus status, const std::string& output) {
  constexpr std::string_view kPrefix = "rankdrill: ";
  const std::size_t message = output.rfind(kPrefix);
  if (status.code == kExitCannotRun && message != std::string::npos) {
    throw CannotRun(std::string(trim(output.substr(message + kPrefix.size()))));
  }
  const RunPaths paths{run.folder};
  if (!fs::exists(paths.summary())) {
    return {fmt::format("the run ended in {}: {}", status.text(), trim(output))};
  }

  const Evidence evidence(paths);
  const Outcome outcome = read_outcome(paths);
  Strings problems = run.fix != nullptr ? check_fix(*run.plan, *run.fix, outcome, evidence)
                                        : check_reproduced(*run.plan, outcome, evidence);
  std::ranges::move(check_secrecy(*run.plan, evidence), std::back_inserter(problems));
  return problems;
}

}  // namespace

void verify(const std::vector<Scenario>& scenarios, const Platform& platform,
            const VerifyOptions& options, const std::function<void(const Verdict&)>& on_verdict) {
  std::deque<Plan> plans;
  std::vector<std::pair<const Scenario*, Verdict>> runs;
  for (const Scenario& scenario : scenarios) {
    for (int i = 0; i < options.seeds.value_or(scenario.looks); ++i) {
      const Plan& plan = plans.emplace_back(scenario.plan(options.first_seed + i, options.layout));
      runs.push_back({&scenario, {&plan, nullptr}});
      if (options.faults_only) continue;
      for (const Fix& fix : plan.fixes) runs.push_back({&scenario, {&plan, &fix}});
    }
  }

  const fs::path root = make_run_folder();
  std::vector<Task> tasks;
  for (auto& run : runs) {
    Verdict& verdict = run.second;
    verdict.folder = root / std::to_string(tasks.size() + 1);
    tasks.push_back({.command = run_command(*run.first, platform, verdict),
                     .on_exit = [&](ExitStatus status, const std::string& output) {
                       verdict.problems = judge(verdict, status, output);
                       if (verdict.problems.empty()) fs::remove_all(verdict.folder);
                       on_verdict(verdict);
                     }});
  }
  CommandPool::run(std::move(tasks), {.at_once = options.jobs, .each = std::chrono::minutes(30)});
  if (fs::is_empty(root)) fs::remove(root);
}

}  // namespace rankdrill
