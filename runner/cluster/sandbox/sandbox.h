// Nodes made of unprivileged namespaces, on a bridge that has no link to the host's network.
//
// One process holds a user namespace and the bridge. Each node is a further process, its init, with
// network, mount, PID, UTS and IPC namespaces of its own. They all end when this object does, or
// this process, even by SIGKILL, and the kernel then removes everything that was in them.
#pragma once

#include <vector>

#include "runner/cluster/process.h"
#include "runner/cluster/sandbox/node_root.h"

namespace rankdrill {

class Sandbox {
 public:
  // Throws CannotRun, which says what the machine lacks.
  Sandbox(const World& world, std::vector<Share> shares);

  // For starting a process in a node. Reap every such process before the sandbox ends.
  Placement inside(std::size_t node) const;

 private:
  Process start_switch() const;
  Process start_node(const World& world, const Node& node, const std::vector<Share>& shares) const;
  void connect_nodes(const World& world) const;

  Pipe lifeline_ = make_pipe();  // Nothing is written. Each init waits for it to close.
  std::optional<Process> switch_;
  std::vector<Process> inits_;
};

}  // namespace rankdrill
