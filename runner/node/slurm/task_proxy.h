// The processes that make offers to a node's tasks. task_socket.h describes them.
#pragma once

#include "base/text.h"

namespace rankdrill::job_monitor {

[[noreturn]] void run_proxy(Strings arguments);

// Returns once the process that stays is listening.
void share_descriptors();

}  // namespace rankdrill::job_monitor
