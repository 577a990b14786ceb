// Slurm's own daemons on a sandbox's nodes. They are processes of the nodes, and end with them.
// runner/cluster/slurm/ is another thing: it takes nodes from a site's Slurm.
#pragma once

#include <vector>

#include "runner/cluster/cluster.h"

namespace rankdrill {

// Throws CannotRun, with the command that installs them, if Slurm's packages are missing.
void check_slurm_packages();
bool has_slurm_packages();

// On nodes that have the files of slurm_files.h. Throws CannotRun.
void start_slurm(const Cluster& cluster);

// Cancels every job, and returns when the nodes are free. Throws CannotRun.
void empty_the_queue(const Cluster& cluster);
// The indices of the nodes that Slurm would give a new job.
std::vector<int> idle_nodes(const Cluster& cluster);

}  // namespace rankdrill
