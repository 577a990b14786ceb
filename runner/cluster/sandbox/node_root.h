// A node's file system: the host's programs, read-only, and nothing else of the host's. In
// particular a node sees no home folder, so neither the scenario nor the run folder.
#pragma once

#include <vector>

#include "base/files.h"
#include "faults/world.h"
#include "runner/cluster/node_files.h"

namespace rankdrill {

// Empties each fabric's folder in `classes`, a node's /sys/class, so that no library finds one.
void hide_fabrics(const fs::path& classes);

// Builds the file system and makes it the root. The caller is alone in new mount and PID
// namespaces.
void enter_node_root(const World& world, const Node& node, std::vector<HostFile> shares);

// The same for a user's own command, which needs the host's files as they are. The folder
// `secrets` is hidden, and so is every device but the GPUs and the usual pseudo-devices. The node's
// own files are under kOverlaidRoot.
void overlay_host_root(const World& world, const Node& node, const fs::path& secrets);
inline constexpr const char* kOverlaidRoot = "/run/node";

// Those that are the same on every node: the job's, a fabric's and Slurm's.
Strings shared_folders(const World& world);
// Makes the volume that holds them, in the mount namespace from which the nodes' are copied.
void mount_shared_volume(const World& world);

}  // namespace rankdrill
