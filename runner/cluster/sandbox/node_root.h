// A node's file system: the host's programs, read-only, and nothing else of the host's. In
// particular a node sees no home folder, so neither the scenario nor the run folder.
#pragma once

#include <vector>

#include "base/files.h"
#include "faults/world.h"

namespace rankdrill {

// Paths inside a node.
namespace node_path {
inline constexpr const char* kPrograms = "/workspace/bin";
inline constexpr const char* kNccl = "/workspace/lib/libnccl.so.2";
inline constexpr const char* kConfig = "/workspace/job.conf";
inline constexpr const char* kBaseModel = "/workspace/base.bin";
inline constexpr const char* kData = "/data";
inline constexpr const char* kCheckpoints = "/checkpoints";
}  // namespace node_path

// A file or folder of the host's that a node may read.
struct Share {
  fs::path host;
  fs::path node;
};

// Builds the file system and makes it the root. The caller is alone in new mount and PID
// namespaces.
void enter_node_root(const World& world, const Node& node, std::vector<Share> shares);

}  // namespace rankdrill
