// The variables that every workload gives NCCL, and a node's job.env.
#pragma once

#include <string>

#include "runner/workload/workload.h"

namespace rankdrill {

// Where a node has that release.
std::string nccl_path(const std::string& version);

// Makes the node's libnccl.so.2 lead to the job's release, or to what a fault has put in its place.
void link_nccl(const NcclRelease& own, const Installation& at);

// Whether NCCL is kept off InfiniBand and NVLink between nodes, where no fault could reach it.
bool forces_sockets(const World& world, Capabilities offers);
bool forces_sockets(const Hardware& hardware, const Cluster& cluster);

void add_nccl_variables(const Hardware& hardware, const Cluster& cluster, const Node& node,
                        Environment& environment);

// Under Slurm, the variables that follow from which nodes the job has. A node's shell has them for
// the World's allocation, and they are in job.env only where a fault has changed them.
Environment placement_variables(const World& world, const Node& node);

struct JobEnv {
  Environment variables;
  std::string lines;     // Of shell, to follow them.
  double most_data_mib;  // That a healthy rank could need.
};
void write_job_env(const Installation& at, const JobEnv& contents);

}  // namespace rankdrill
