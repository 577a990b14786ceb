// The nvidia-smi of a node with virtual GPUs, modelled from the node's state. Its flags, layouts,
// messages and exit codes are those of driver 580.
#pragma once

#include "base/text.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::smi {

// Gives its exit status.
int nvidia_smi(vgpu::NodeState& node, const Strings& arguments);

}  // namespace rankdrill::smi
