// Leads NCCL to its node's virtual adapters, and so away from any real one.
#pragma once

#include "sim/hardware/cuda/redirect.h"
#include "sim/hardware/nccl/link.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu {

// For libnccl's imports. On a node with a fabric, it then finds the node's libibverbs and /sys.
// They look at the node only when they are called, since a process may be forked into one later.
CallTable adapter_imports();

// How a link to NCCL's proxy carries its data on to another node.
NetworkPath path_of(const Link& link);

}  // namespace rankdrill::vgpu
