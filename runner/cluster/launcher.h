// Runs a job to its end, as a real launcher does.
//
// When the first rank says that it is stopping, evidence is taken from every node, and only then
// may that rank go. Once a rank has failed, the others get a grace period, SIGTERM, then SIGKILL.
#pragma once

#include <functional>

#include "runner/cluster/job_state.h"
#include "runner/cluster/platform.h"
#include "runner/cluster/run_paths.h"

namespace rankdrill {

// Called about ten times a second.
using OnProgress = std::function<void(const JobState&)>;

// Writes the logs, the evidence, the settings and the metrics. Throws CannotRun or Interrupted.
// However it ends, no process of the job is left.
JobState launch_job(const World& world, const Platform& platform, const RunPaths& paths,
                    const OnProgress& on_progress);

}  // namespace rankdrill
