// How the launcher follows a process that Slurm starts. The job's script runs each task as
// `job-monitor COMMAND`. In place of the process, the launcher starts a proxy on its node, which
// waits for that task on a socket:
//
//   1. The proxy sends an Offer: the descriptors, variables and arguments that it was started with.
//   2. The task runs COMMAND with them. It copies the output both to Slurm and to the launcher.
//   3. The proxy sends the number of each signal that it gets. If it is killed, so is COMMAND.
//   4. The task sends COMMAND's wait status, and both end as COMMAND did.
//
// So the launcher and its monitors work as they do with no scheduler. A job that the learner
// submits finds no proxy, and its tasks simply become their commands.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>

#include "base/files.h"

namespace rankdrill {

// `job-monitor --proxy ARGUMENT...` inherits its listening socket under this number.
inline constexpr const char* kProxyFlag = "--proxy";
inline constexpr int kProxyListener = 4;
// This leaves a process on the node that offers its descriptors to any task that has no proxy.
inline constexpr const char* kShareDescriptorsFlag = "--share-descriptors";

// `task` is a task's SLURM_LOCALID. The address is abstract, so each node has its own.
inline sockaddr_un task_address(const std::string& task) {
  sockaddr_un address{.sun_family = AF_UNIX};
  ("job-monitor/" + task).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return address;
}
inline constexpr const char* kAnyTask = "any";

inline Descriptor make_task_socket() {
  return Descriptor(checked(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), "socket"));
}

inline Descriptor listen_for_task(const std::string& task) {
  Descriptor listener = make_task_socket();
  const sockaddr_un address = task_address(task);
  checked(bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "cannot wait for Slurm's task");
  checked(listen(listener.get(), SOMAXCONN), "listen");
  return listener;
}

}  // namespace rankdrill
