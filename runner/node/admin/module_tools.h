// kmod's commands, with its messages, for the modules of a node's virtual hardware. Each gives its
// exit status, and throws BadInput for a flag that it lacks.
#pragma once

#include "base/text.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::admin {

int lsmod(vgpu::NodeState& node, const Strings& arguments);
// Describes the module on the disk, which after an upgrade is not the one that is loaded.
int modinfo(vgpu::NodeState& node, const Strings& arguments);
int modprobe(vgpu::NodeState& node, const Strings& arguments);
int rmmod(vgpu::NodeState& node, const Strings& arguments);

}  // namespace rankdrill::admin
