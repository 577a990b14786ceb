// trace.json: the ranks' first steps in the Trace Event format, which Perfetto opens.
#pragma once

#include <map>
#include <vector>

#include "base/files.h"
#include "sim/train/step_metrics.h"

namespace rankdrill {

// By rank, then in order of step.
using Traces = std::map<int, std::vector<StepTrace>>;

// `label` says whether the times are modelled or measured.
void write_traces(const fs::path& file, const Traces& traces, std::string_view label);
// For a job that times only its phases: each one's total, laid end to end in their usual order, for
// the first steps of the first ranks.
Traces traces_of_phases(const std::vector<StepMetrics>& metrics);
Traces read_traces(const fs::path& file);

}  // namespace rankdrill
