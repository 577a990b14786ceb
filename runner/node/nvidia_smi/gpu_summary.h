// rankdrill's own view of a node's virtual GPUs, with one line for each. Scenarios' signs and
// signatures match these lines, in run folders of every release, so their form must not change.
#pragma once

#include "base/text.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::smi {

// Gives its exit status. Throws BadInput if it is given arguments.
int gpu_summary(vgpu::NodeState& node, const Strings& arguments);

}  // namespace rankdrill::smi
