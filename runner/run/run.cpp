#include "runner/run/run.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "runner/evidence/findings.h"
#include "runner/run/run_folder.h"

namespace rankdrill {
namespace {

// A job can exit 0 with a NaN loss.
bool last_printed_loss_is_not_finite(const Evidence& evidence) {
  static const RE2 loss(
      R"re((?i)(?:\b(best|min|lowest)(?:[_ /]\w{1,10}?)?? ?)?(?:\b|_)loss['"]?\s*[=: ]\s*(?:tensor\()?-?)re"
      R"((nan\b|inf\b|\d))");
  bool is_finite = true;
  std::string record;  // A best loss so far starts as inf.
  std::string value;
  for (const Line& line : evidence.lines()) {
    if (line.source->name == "command" && RE2::PartialMatch(line.text, loss, &record, &value) &&
        record.empty())
      is_finite = value.size() == 1;
  }
  return !is_finite;
}

}  // namespace

World changed_world(const Plan& plan, const Changes& changes, const Platform& platform) {
  World world = plan.world;
  if (platform.falls_back_to_ethernet(world)) world.fabric = {};
  if (!platform.runs_slurm(world)) world.scheduler = {};
  if (changes.fix != nullptr) changes.fix->apply(world);
  // So that a learner who drains a node has another for the job.
  if (world.has_slurm() && world.layout.spares == 0 && world.layout.nodes < Layout::kMostNodes)
    world.add_spare();
  world.stretch_deadlines(platform.slowness(world.layout));
  for (const Assignment& each : changes.settings) {
    const bool sizes_its_gpus =
        each.name == "gpu_memory_mib" && platform.offers(Capability::kVirtualGpus);
    if (!world.job_offers(Capability::kSettings) && !each.is_variable() && !sizes_its_gpus)
      throw BadInput(fmt::format(
          "'{}' is a setting of the built-in job, and would not reach your command", each.name));
    each.apply(world);
  }
  world.settings.check(world.layout.world_size());
  // A drill that needs it from the start is refused elsewhere, as one that cannot run here.
  if (world.settings.needs_pytorch() && !plan.world.settings.needs_pytorch() &&
      !world.job_offers(Capability::kPyTorch))
    throw BadInput(
        fmt::format("parallelism={} needs --workload pytorch", world.settings.parallelism));
  return world;
}

RunResult run_plan(const Plan& plan, const Changes& changes, const RunSetup& setup) {
  const std::string began = timestamp();
  Deployment cluster(changed_world(plan, changes, setup.platform), setup.platform,
                     setup.answers_folder());
  const auto job = cluster.start_job(RunPaths{setup.folder}, setup.on_progress);
  job->run_to_end();
  return conclude_run(plan, changes, setup, {cluster, job->state(), began});
}

bool fix_worked(const Plan& plan, const Fix& fix, const RunResult& rerun) {
  return rerun.outcome == Outcome::kCompleted ||
         (fix.cures && check_fix(plan, fix, rerun.outcome, rerun.evidence).empty());
}

RunResult conclude_run(const Plan& plan, const Changes& changes, const RunSetup& setup,
                       const JobRun& run) {
  const RunPaths paths{setup.folder};
  RunResult result{.paths = paths,
                   .platform = setup.platform,
                   .world = run.cluster.world(),
                   .state = run.state,
                   .evidence = Evidence(paths, run.cluster.address_map()),
                   .began = run.began,
                   .seconds = seconds_since(setup.started),
                   .outcome = run.state.outcome()};
  // The goals of a compound's second stage are not shown yet, and a job that misses them is not
  // healthy.
  std::vector<Goal> goals = plan.goals;
  if (plan.next) goals.insert(goals.end(), plan.next->goals.begin(), plan.next->goals.end());
  for (const Goal& goal : goals) {
    if (result.outcome == Outcome::kCompleted &&
        !goal.is_met_by(goal.measure->of(result.evidence.metrics())))
      result.outcome = Outcome::kDegraded;
  }
  // Nothing says how fast a job without metrics should be, but the signs say if it was held back.
  const auto was_held_back = [&](const Plan* stage) {
    return stage != nullptr &&
           check_reproduced(*stage, Outcome::kDegraded, result.evidence).empty();
  };
  if (!plan.world.job_offers(Capability::kMetrics) && result.outcome == Outcome::kCompleted &&
      (last_printed_loss_is_not_finite(result.evidence) || was_held_back(&plan) ||
       was_held_back(plan.next.get())))
    result.outcome = Outcome::kDegraded;
  result.surprises = check_reproduced(plan, result.outcome, result.evidence);
  if (const auto first_step = result.state.first_step) {
    result.first_step_seconds = std::chrono::duration<double>(*first_step - setup.started).count();
  }
  write_records(plan, changes, result, setup.held_answers);
  return result;
}

}  // namespace rankdrill
