#include "runner/node/processes.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

std::vector<ProcessInfo> all_processes() {
  std::vector<ProcessInfo> all;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const auto pid = static_cast<pid_t>(to_integer(entry.path().filename().string()).value_or(0));
    const std::string stat = pid > 0 ? proc_file(pid, "stat") : "";
    if (stat.empty()) continue;
    const std::size_t name = stat.find('(') + 1;
    const std::size_t name_end = stat.rfind(')');
    const Strings fields = split_words(stat.substr(name_end + 1));
    all.push_back({pid, std::stoi(fields.at(1)), stat.substr(name, name_end - name),
                   std::stol(fields.at(11)) + std::stol(fields.at(12))});
  }
  return all;
}

}  // namespace

std::string proc_file(pid_t pid, const char* name) {
  try {
    return read_file(fmt::format("/proc/{}/{}", pid, name));
  } catch (const std::system_error&) {
    return "";
  }
}

bool has_variable(pid_t pid, const std::string& start) {
  return ('\0' + proc_file(pid, "environ")).find('\0' + start) != std::string::npos;
}

ProcessState process_state(pid_t pid) {
  const std::string stat = proc_file(pid, "stat");
  const char state = stat.empty() ? 'Z' : stat.at(stat.rfind(')') + 2);
  if (state == 'Z') return ProcessState::kEnded;
  return state == 'T' ? ProcessState::kStopped : ProcessState::kAlive;
}

std::string_view describe(ProcessState state) {
  if (state == ProcessState::kEnded) return "ended";
  return state == ProcessState::kStopped ? "stopped by a signal" : "alive";
}

std::vector<ProcessInfo> descendants_of(pid_t ancestor) {
  const std::vector<ProcessInfo> all = all_processes();
  std::vector<ProcessInfo> found;
  const auto add_children = [&](pid_t parent) {
    std::ranges::copy_if(all, std::back_inserter(found),
                         [&](const ProcessInfo& each) { return each.parent == parent; });
  };
  add_children(ancestor);
  for (std::size_t i = 0; i < std::min(found.size(), all.size()); ++i) add_children(found[i].pid);
  return found;
}

std::vector<ProcessInfo> processes_of_this_node() {
  std::vector<ProcessInfo> found =
      descendants_of(std::stoi(read_file(node_path::here(kAncestorFile))));
  std::erase_if(found, [](const ProcessInfo& each) {
    return each.name == kAgentProgram || each.pid == getpid();
  });
  return found;
}

std::vector<ProcessInfo> processes_of_the_job() {
  std::vector<ProcessInfo> found = processes_of_this_node();
  std::erase_if(found, [](const ProcessInfo& each) {
    return !has_variable(each.pid, "LOCAL_RANK=") && !has_variable(each.pid, "JOB_MONITOR_FD=");
  });
  return found;
}

// A launcher, its workers and their loaders all inherit the same variables. torchrun marks its
// workers, and among equals the one that has computed most is taken.
pid_t find_worker(int local_rank) {
  const std::vector<ProcessInfo> job = processes_of_the_job();
  if (job.empty()) throw CannotRun("the job has no process here");
  return std::ranges::max(
             job, {},
             [&](const ProcessInfo& each) {
               return std::tuple(
                   has_variable(each.pid, "TORCHELASTIC_RUN_ID="),
                   has_variable(each.pid, fmt::format("LOCAL_RANK={}{}", local_rank, '\0')),
                   each.name != "pt_data_worker", each.cpu_ticks, each.pid);
             })
      .pid;
}

}  // namespace rankdrill
