// systemd's commands, with its messages, for the services of a node's virtual hardware. Each gives
// its exit status, and throws BadInput for a flag that it lacks.
#pragma once

#include "base/text.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::admin {

int systemctl(vgpu::NodeState& node, const Strings& arguments);
// With -u it shows a service's lines, with -k the kernel's, and with neither all of them.
int journalctl(vgpu::NodeState& node, const Strings& arguments);

}  // namespace rankdrill::admin
