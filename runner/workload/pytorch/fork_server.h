// The process that imports PyTorch and any framework once, and forks for the sandbox's nodes
// (runner/node/fork_server). It starts when it is first asked for, and ends with this process.
#pragma once

#include "runner/hardware/hardware.h"
#include "runner/workload/workload.h"

namespace rankdrill {

// A node's processes get its socket under this number, which the variable tells them.
inline constexpr int kForkServerDescriptor = 9;
inline constexpr const char* kForkServerVariable = "FORK_SERVER_FD";

// The socket on which it takes requests. They wait there until PyTorch has been imported.
int fork_server_socket(const WorkloadSpec& spec, const Hardware& hardware);

// Has another rankdrill use this one's server, and start none.
void share_fork_server(const WorkloadSpec& spec, const Hardware& hardware, Command& rankdrill);

// What both the server and the nodes need, since PyTorch reads it as it is imported.
void add_pytorch_import_variables(Environment& environment);

}  // namespace rankdrill
