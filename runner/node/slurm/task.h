// What Slurm starts as each task of the job. task_socket.h describes it.
#pragma once

#include "base/text.h"

namespace rankdrill::job_monitor {

[[noreturn]] void run_task(Strings command);

}  // namespace rankdrill::job_monitor
