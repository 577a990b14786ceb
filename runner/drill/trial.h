// One run of a plan's job, perhaps with a fix, from nothing to a finished run folder.
#pragma once

#include <optional>
#include <vector>

#include "runner/cluster/launcher.h"
#include "runner/drill/evidence.h"
#include "runner/drill/plan.h"

namespace rankdrill {

struct Changes {
  const Fix* fix = nullptr;
  std::vector<Assignment> settings;  // After the fix.

  bool empty() const { return fix == nullptr && settings.empty(); }
};

// The plan's world with the changes made. Deadlines are stretched by `slowness`, except those that
// `changes.settings` gives. Throws BadInput.
World changed_world(const Plan& plan, const Changes& changes, int slowness = 1);

struct Trial {
  RunPaths paths;
  JobState state;
  Evidence evidence;
  std::string began;  // A timestamp.
  double seconds;
  std::optional<double> first_step_seconds;
  Strings surprises;  // How the run differs from the planned failure.

  Outcome outcome() const { return state.outcome(); }
  bool reproduced() const { return surprises.empty(); }
};

struct TrialSetup {
  Platform platform;
  fs::path folder;
  Clock::time_point started = Clock::now();  // What the trial's seconds count from.
  OnProgress on_progress;
};

Trial run_trial(const Plan& plan, const Changes& changes, const TrialSetup& setup);

}  // namespace rankdrill
