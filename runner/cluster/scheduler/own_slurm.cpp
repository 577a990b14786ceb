#include "runner/cluster/scheduler/own_slurm.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "base/errors.h"
#include "runner/cluster/host_tools.h"
#include "runner/cluster/scheduler/slurm_files.h"
#include "runner/cluster/scheduler/slurm_paths.h"
#include "runner/node/slurm/task_socket.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

// One munged serves every node, through the folder that they share.
constexpr const char* kStartController = R"(set -e
env >{shells}/$(hostname).env
(umask 077; head -c 128 /dev/urandom >{munge}/key)
{daemon} /usr/sbin/munged --force --key-file={munge}/key --seed-file={munge}/seed \
  --log-file={logs}/munged.log 2>/dev/null
{daemon} /usr/sbin/slurmctld
# A slurmd that called too early would not call again for a second.
timeout 60 sh -c 'until ss -Hltn sport = 6817 | grep -q .; do sleep 0.02; done' ||
  {{ tail -n 3 {logs}/slurmctld.log; exit 1; }}
)";

constexpr const char* kStartNode = R"(set -e
node=$(hostname)
export -p >{shells}/$node.sh
(. {job_env}; exec env) >{shells}/$node.env
{daemon} /usr/sbin/slurmd
)";

std::string with_slurm_paths(const char* script) {
  return fmt::format(fmt::runtime(script), fmt::arg("shells", slurm_path::kShells),
                     fmt::arg("munge", slurm_path::kMunge), fmt::arg("logs", slurm_path::kLogs),
                     fmt::arg("job_env", node_path::kEnvironment),
                     fmt::arg("daemon", fmt::format("env -i LD_PRELOAD={}/libslurm-daemons.so",
                                                    node_path::kPrograms)));
}

// It does not read job.env, whose limits are for the job.
Task boot_task(const Cluster& cluster, const Node& node, const std::string& script,
               std::string& failure) {
  Task task = cluster.nodes().place(
      node.index, {{"/bin/sh", "-c", script}, cluster.environment(node), cluster.descriptors()});
  task.on_exit = [&failure, name = node.name](ExitStatus status, const std::string& output) {
    if (!status.ok()) failure = fmt::format("Slurm did not start on {}: {}", name, trim(output));
  };
  return task;
}

void boot(const Cluster& cluster, const std::vector<Node>& nodes, const std::string& script) {
  std::string failure;
  std::vector<Task> tasks;
  tasks.reserve(nodes.size());
  for (const Node& node : nodes) tasks.push_back(boot_task(cluster, node, script, failure));
  CommandPool::run(std::move(tasks), {.at_once = 16, .each = std::chrono::minutes(2)});
  if (!failure.empty()) throw CannotRun(failure);
}

void stand_in_for_tools(const Cluster& cluster) {
  const std::string folders = fmt::format("{} {}", node_path::kTools, node_path::kCommandTools);
  const Output tools =
      cluster.execute(cluster.world().master(), fmt::format("find {} -mindepth 1 2>&-", folders));
  cluster.set_up(
      cluster.world().login_node(),
      fmt::format("mkdir -p {}; for tool in $(echo {}); do [ -e $tool ] || ln -s {} $tool; done",
                  folders, shell_quoted(tools.text), kAbsentTool));
}

}  // namespace

void check_slurm_packages() {
  check_host_tools({{"munged", "munge"},
                    {"sbatch", "slurm-client"},
                    {"slurmctld", "slurmctld"},
                    {"slurmd", "slurmd"}});
}

bool has_slurm_packages() try {
  check_slurm_packages();
  return true;
} catch (const CannotRun&) {
  return false;
}

void start_slurm(const Cluster& cluster) {
  boot(cluster, {cluster.world().login_node()}, with_slurm_paths(kStartController));
  std::string script = with_slurm_paths(kStartNode);
  if (!cluster.descriptors().empty())
    script += fmt::format("job-monitor {} >/dev/null 2>&1\n", kShareDescriptorsFlag);
  boot(cluster, cluster.world().nodes, script);
  stand_in_for_tools(cluster);
}

void empty_the_queue(const Cluster& cluster) {
  cluster.set_up(cluster.world().login_node(),
                 "scancel --quiet --user=root; "
                 "timeout 60 sh -c 'while squeue --noheader | grep -q .; do sleep 0.1; done' || "
                 "{ echo a job is still in the queue; exit 1; }");
}

std::vector<int> idle_nodes(const Cluster& cluster) {
  const Strings listed = split_lines(
      cluster.execute(cluster.world().login_node(), "sinfo --noheader --Node --format='%N %t'")
          .text);
  std::vector<int> idle;
  for (const Node& node : cluster.world().nodes) {
    // One that has just been resumed is "idle*" until it answers a ping.
    const auto is_idle = [&](const std::string& row) {
      return row.starts_with(node.name + " idle");
    };
    if (std::ranges::any_of(listed, is_idle)) idle.push_back(node.index);
  }
  return idle;
}

}  // namespace rankdrill
