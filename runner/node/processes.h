// The processes of a node, from /proc.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace rankdrill {

// Empty once the process has ended.
std::string proc_file(pid_t pid, const char* name);

// Whether one of its variables, as "NAME=VALUE", starts so.
bool has_variable(pid_t pid, const std::string& start);

enum class ProcessState { kAlive, kStopped, kEnded };
ProcessState process_state(pid_t pid);
std::string_view describe(ProcessState state);

struct ProcessInfo {
  pid_t pid, parent;
  std::string name;
  long cpu_ticks;
};

std::vector<ProcessInfo> descendants_of(pid_t ancestor);

// All that were started in the caller's node, but for rankdrill's own.
std::vector<ProcessInfo> processes_of_this_node();

// Those of them that have LOCAL_RANK set: the job's.
std::vector<ProcessInfo> processes_of_the_job();

// Of a user's own command, the process that does this rank's training. Throws CannotRun.
pid_t find_worker(int local_rank);

inline constexpr const char* kAgentProgram = "node-agent";
// Holds the pid from which a node's processes descend: its agent's, or 0 in a PID namespace.
inline constexpr const char* kAncestorFile = "/run/node.pid";

}  // namespace rankdrill
