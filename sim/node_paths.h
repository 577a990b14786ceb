// Where things are inside a node, for the job, the node's tools and whoever builds the node.
#pragma once

#include <cstdlib>
#include <string>

namespace rankdrill::node_path {

// A node that sees the host's files keeps its own under the folder that this variable names.
inline constexpr const char* kRootVariable = "NODE_ROOT";

// One of the paths below, for a process in a node.
inline std::string here(const char* path) {
  const char* root = std::getenv(kRootVariable);
  return std::string(root != nullptr ? root : "") + path;
}

inline constexpr const char* kPrograms = "/workspace/bin";
inline constexpr const char* kJobProgram = "/opt/job";  // A link to the one for this device.
inline constexpr const char* kNccl = "/workspace/lib/libnccl.so.2";
inline constexpr const char* kConfig = "/workspace/job.conf";
inline constexpr const char* kEnvironment = "/workspace/job.env";
inline constexpr const char* kLaunchScript = "/workspace/launch.sh";
inline constexpr const char* kBaseModel = "/workspace/base.bin";
inline constexpr const char* kData = "/data";
inline constexpr const char* kArchive = "/mnt/archive";  // An intact copy of the data.
inline constexpr const char* kCheckpoints = "/checkpoints";
inline constexpr const char* kTools = "/opt/tools";
// What a user's command finds first on PATH.
inline constexpr const char* kCommandTools = "/opt/bin";
inline constexpr const char* kRecords = "/run/ranks";
inline constexpr const char* kGpus = "/dev/virtual-gpus";
// These two are only on a node with a fabric. Every node of the cluster has the same first folder.
inline constexpr const char* kFabric = "/run/fabric";
inline constexpr const char* kVerbsLibrary = "/opt/rdma/libibverbs.so.1";
inline constexpr const char* kKernelLog = "/var/log/kern.log";

}  // namespace rankdrill::node_path
