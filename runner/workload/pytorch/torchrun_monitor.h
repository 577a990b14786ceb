// Follows a torchrun on each node. It and its workers share one socket to the launcher, on which
// each line is a JSON object with a `kind`:
//
//   loaded, started   torchrun has imported PyTorch; it has met the other nodes and started a
//   worker ready, connected  a worker has read its settings; it has its communicator step, finished
//   it has taken a step; it has taken them all failed, aborted   an exception has ended it or
//   torchrun; it has called abort()
//
// The sender of `loaded`, or of any of the last four, then waits for one byte. The script sends its
// own progress (sim/pytorch/job_monitor.py), and the fork server sends the rest.
#pragma once

#include <memory>

#include "runner/launcher/job_launch.h"

namespace rankdrill {

// For a launch of one process for each of the job's nodes, in order.
std::unique_ptr<Monitor> make_torchrun_monitor(Launcher& launcher);

}  // namespace rankdrill
