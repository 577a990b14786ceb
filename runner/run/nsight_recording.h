// Records the PyTorch job with NVIDIA's Nsight Systems, which needs real GPUs.
#pragma once

#include "runner/run/run.h"

namespace rankdrill {

// Whether this is the PyTorch job, on real GPUs of this machine, with nsys on PATH.
bool can_record_with_nsight(const Platform& platform);

// Runs the plan's job with that run's settings, on fresh nodes and under nsys. For each node, the
// run's folder gets nsight/NODE.nsys-rep, and nsight/NODE.txt with nsys's table of the NVTX ranges.
// Throws CannotRun.
void record_with_nsight(const Plan& plan, const RunResult& run);

}  // namespace rankdrill
