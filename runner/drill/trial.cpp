#include "runner/drill/trial.h"

#include <algorithm>

#include "runner/drill/findings.h"
#include "runner/drill/run_folder.h"

namespace rankdrill {

World changed_world(const Plan& plan, const Changes& changes, const Platform& platform) {
  World world = plan.world;
  if (changes.fix != nullptr) changes.fix->apply(world);
  world.stretch_deadlines(platform.slowness(world.layout));
  for (const Assignment& each : changes.settings) world.settings.set(each.name, each.value);
  world.settings.check(world.layout.world_size());
  return world;
}

namespace {

void check_platform(const Plan& plan, const Platform& platform) {
  const auto timed = [](const Goal& goal) { return goal.measure->timing == Measure::kByDevice; };
  if (platform.on_gpu() && std::ranges::any_of(plan.goals, timed)) {
    throw CannotRun("this drill's goal is set for the virtual GPU's clock; use --device virtual");
  }
}

}  // namespace

Trial run_trial(const Plan& plan, const Changes& changes, const TrialSetup& setup) {
  check_platform(plan, setup.platform);
  const World world = changed_world(plan, changes, setup.platform);
  const RunPaths paths{setup.folder};
  const std::string began = timestamp();
  JobState state = launch_job(world, setup.platform, paths, setup.on_progress);

  Trial trial{.paths = paths,
              .world = world,
              .state = std::move(state),
              .evidence = Evidence(paths),
              .began = began};
  trial.outcome = trial.state.outcome();
  for (const Goal& goal : plan.goals) {
    if (trial.outcome == Outcome::kCompleted &&
        !goal.is_met_by(goal.measure->of(trial.evidence.metrics())))
      trial.outcome = Outcome::kDegraded;
  }
  trial.surprises = check_reproduced(plan, trial.outcome, trial.evidence);
  trial.seconds = seconds_since(setup.started);
  if (const auto first_step = trial.state.first_step) {
    trial.first_step_seconds = std::chrono::duration<double>(*first_step - setup.started).count();
  }
  // The nodes are gone by now, so no process in one can ever have seen answer.json.
  write_records(plan, changes, setup.platform, trial);
  return trial;
}

}  // namespace rankdrill
