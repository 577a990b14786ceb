// Follows a torchrun on each node. It and its workers share one socket to the launcher, on which
// each line is a JSON object with a `kind`. An answer is one byte.
//
//   kind       Means                                    The sender waits until
//   loaded     torchrun has imported PyTorch            all have, and the first node listens
//   listening  The first node's store has its port
//   met        torchrun is about to start its workers   no diagnostics are running
//   ready      A worker has read its settings
//   connected  It has its communicator
//   step       It has taken a step                      any outage after that step has happened
//   finished   It has taken them all                    the job has been examined
//   failed     An exception has ended it, or torchrun   the job has been examined
//   aborted    It has called abort()                    the job has been examined
//
// The first node's `loaded` is answered with 'F'. Once the job has been examined, every answer is
// 'E', and one more is sent than is read. Those that have failed or aborted only peek for it, so
// they never take another's answer.
//
// The script sends its own progress (sim/pytorch/job_monitor.py), and the fork server the rest.
#pragma once

#include <memory>

#include "runner/launcher/job_launch.h"

namespace rankdrill {

// For a launch of one process for each of the job's nodes, in order.
std::unique_ptr<Monitor> make_torchrun_monitor(Launcher& launcher);

}  // namespace rankdrill
