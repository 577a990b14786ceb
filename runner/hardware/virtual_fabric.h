// Gives a node its virtual adapters, and the host's real InfiniBand tools to use on them.
#pragma once

#include "faults/world.h"
#include "runner/cluster/node_files.h"
#include "sim/hardware/node_state.h"

namespace rankdrill {

// Throws CannotRun, which says what to install.
void check_fabric_tools();
bool has_fabric_tools();

// For this process, and so for the nodes that it starts. Their adapters would enforce a soft limit.
void lift_limit_on_locked_memory();

// For a world that has a fabric. `state` has the node's GPUs, and is written with its adapters.
void install_fabric(const World& world, const Node& node, const NodeFiles& files,
                    vgpu::NodeState state);

}  // namespace rankdrill
