// The files that make a sandbox's nodes a Slurm cluster.
#pragma once

#include "faults/world.h"
#include "runner/cluster/node_files.h"

namespace rankdrill {

// Slurm's configuration, which every node reads, and the login node's own tools.
void install_slurm_on_login_node(const World& world, const NodeFiles& files);
// What a compute node needs beside Slurm's packages.
void install_slurm_tools(const NodeFiles& files);

// On the login node, it stands in for each tool that only the other nodes have.
inline constexpr const char* kAbsentTool = "/opt/absent-tool";

}  // namespace rankdrill
