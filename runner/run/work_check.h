// Whether a job whose code the learner has edited still does its work. Its settings no longer say
// so, and it is therefore compared with a run of the right code.
#pragma once

#include <span>

#include "runner/run/run.h"

namespace rankdrill {

// Runs the job on fresh nodes, with the plan's first cure and with the settings that the learner
// changed. Returns a clause for each way in which `repaired` did less. Throws CannotRun.
Strings work_skipped_by_edit(const Plan& plan, const RunResult& repaired, RunSetup setup);

// The comparison itself. Unless `is_same_job`, the cure has changed a setting, such as the batch,
// and the edit may have cured the job in another way.
Strings work_missing_from(std::span<const StepMetrics> edited,
                          std::span<const StepMetrics> reference, bool is_same_job);

}  // namespace rankdrill
