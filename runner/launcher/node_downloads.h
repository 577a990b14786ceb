// Copies files from a node to the run folder.
#pragma once

#include <string>
#include <vector>

#include "runner/cluster/cluster.h"
#include "runner/files/run_paths.h"

namespace rankdrill {

struct Download {
  std::string on_node;  // Under the node's root.
  fs::path here;
};

// A file that the node does not have is passed over.
Task download(const Cluster& cluster, const Node& node, std::vector<Download> files);

// The Flight Recorder dumps and torch.profiler traces that this node's ranks may have left.
std::vector<Download> files_of_ranks(const World& world, const Node& node, const RunPaths& paths);

}  // namespace rankdrill
