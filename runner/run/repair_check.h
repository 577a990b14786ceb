// Whether a job that was repaired by hand is still the job that was asked for: its ranks together,
// its model, its data and its steps, on the same hardware.
#pragma once

#include "runner/run/run.h"

namespace rankdrill {

// A clause for each way in which it is not, such as "it took 2 of its 40 steps". `rerun` has just
// run on `cluster`. Anything that one of the plan's own cures changes may be changed.
Strings departures_from(const Plan& plan, const RunResult& rerun, const Cluster& cluster,
                        bool has_edited_code);

}  // namespace rankdrill
