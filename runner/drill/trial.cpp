#include "runner/drill/trial.h"

#include "runner/drill/findings.h"
#include "runner/drill/run_folder.h"

namespace rankdrill {

World changed_world(const Plan& plan, const Changes& changes, int slowness) {
  World world = plan.world;
  if (changes.fix != nullptr) changes.fix->apply(world);
  world.stretch_deadlines(slowness);
  for (const Assignment& each : changes.settings) world.settings.set(each.name, each.value);
  world.settings.check();
  return world;
}

Trial run_trial(const Plan& plan, const Changes& changes, const TrialSetup& setup) {
  const World world = changed_world(plan, changes, setup.platform.slowness(plan.world.layout));
  const RunPaths paths{setup.folder};
  const std::string began = timestamp();
  JobState state = launch_job(world, setup.platform, paths, setup.on_progress);

  Trial trial{
      .paths = paths, .state = std::move(state), .evidence = Evidence(paths), .began = began};
  trial.surprises = check_reproduced(plan, trial.outcome(), trial.evidence);
  trial.seconds = seconds_since(setup.started);
  if (const auto first_step = trial.state.first_step) {
    trial.first_step_seconds = std::chrono::duration<double>(*first_step - setup.started).count();
  }
  // The nodes are gone by now, so no process in one can ever have seen answer.json.
  write_records(plan, changes, setup.platform, trial);
  return trial;
}

}  // namespace rankdrill
