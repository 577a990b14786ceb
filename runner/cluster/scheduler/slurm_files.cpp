#include "runner/cluster/scheduler/slurm_files.h"

#include <fmt/format.h>

#include <string>

#include "runner/cluster/scheduler/management_network.h"
#include "runner/cluster/scheduler/slurm_paths.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr const char* kSlurmConf = R"(ClusterName=cluster
SlurmctldHost={login}({login_address})
SlurmUser=root
FirstJobId={first_job}

StateSaveLocation=/var/spool/slurmctld
SlurmdSpoolDir=/var/spool/slurmd
SlurmctldLogFile={controller_log}
SlurmdLogFile={logs}/%n.log

# There is no database. Jobs are written to a file as they end, and stay in the controller's memory.
JobCompType=jobcomp/filetxt
JobCompLoc={history}
MinJobAge=86400

# There are no cgroups, MPI or mail.
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
TaskProlog={task_prolog}
PropagateResourceLimitsExcept=MEMLOCK

SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_min_interval=0,batch_sched_delay=0,bf_interval=2
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
JobRequeue=0

# The default is 300 seconds. Only a node that fails to answer a ping is set down.
SlurmdTimeout={node_timeout}
ReturnToService=1
TreeWidth=256

PartitionName=DEFAULT Nodes=ALL MaxTime=1-0
PartitionName={usual} PriorityTier=1 Default=YES
PartitionName={protected} PriorityTier=1 PreemptMode=OFF
PartitionName={urgent} PriorityTier=2 PreemptMode=OFF

SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs={cpus} RealMemory=65536 Gres=gpu:{gpus}
)";

// slurmstepd runs it before each task, and obeys the lines that it prints.
constexpr const char* kTaskPrologScript = R"(#!/bin/bash
# Gives a task the variables of its own node's shell, and its limit on locked memory. A variable
# that the user has set or changed keeps the user's value.
[[ $SLURM_STEP_ID ]] || exit 0  # It is a batch script.

own=$(/usr/bin/env -i SLURM_NODEID="$SLURM_NODEID" /bin/sh -c "
  . {shells}/$SLURMD_NODENAME.sh; . {job_env} >&-
  prlimit --pid $SLURM_TASK_PID --memlock=\$(prlimit --memlock --noheadings --raw -o SOFT):
  exec env")

while read -r variable; do
  name=${{variable%%=*}}
  [[ $name=${{!name}} == "$variable" ]] && unset "$name" && echo "unset $name"
done <"{shells}/$SLURM_SUBMIT_HOST.env"

while read -r variable; do
  [[ -v ${{variable%%=*}} ]] || echo "export $variable"
done <<<"$own"
)";

// Slurm knows a task's processes only by descent, and PyTorch's are the fork server's children.
constexpr const char* kEpilogScript = R"(#!/bin/sh
# Ends whatever a job has left behind on this node. If this failed, Slurm would drain the node.
export PATH=/usr/bin:/bin
for pid in $(grep -lszx "SLURM_JOB_ID=$SLURM_JOB_ID" /proc/[0-9]*/environ | cut -d/ -f3); do
  [ "$pid" = $$ ] || kill -KILL "$pid"
done
exit 0
)";

constexpr const char* kSacctScript = R"(#!/bin/sh
# This cluster has no accounting database, so sacct reads the file of jobs that have ended.
exec /usr/bin/sacct --completion "$@"
)";

// srun looks a command up where it is typed, and the node then runs that path. So each of the
// nodes' tools needs a namesake here, or the host's program of that name would be found first.
constexpr const char* kAbsentToolScript = R"(#!/bin/sh
echo "${0##*/} is only on the compute nodes. Try: srun -w node0 ${0##*/}" >&2
exit 127
)";

// Slurm counts from a node's last answer, which may be well before it was lost. The job's own
// watchdog must still fire first, or Slurm would end the job before it is seen to hang.
int node_timeout_seconds(const World& world) {
  return 4 + (2 * world.settings.collective_timeout_ms + 999) / 1000;
}

std::string slurm_conf(const World& world) {
  // A job takes one for each task, which leaves room to run a command beside it.
  constexpr int kCpusPerGpu = 8;
  std::string text = fmt::format(
      fmt::runtime(kSlurmConf), fmt::arg("login", kLoginNode),
      fmt::arg("login_address", management_address(world.login_node())),
      fmt::arg("node_timeout", node_timeout_seconds(world)),
      fmt::arg("first_job", world.scheduler.first_job_id),
      fmt::arg("controller_log", slurm_path::kControllerLog), fmt::arg("logs", slurm_path::kLogs),
      fmt::arg("history", slurm_path::kHistory), fmt::arg("task_prolog", slurm_path::kTaskProlog),
      fmt::arg("usual", kUsualPartition), fmt::arg("protected", kProtectedPartition),
      fmt::arg("urgent", kUrgentPartition),
      fmt::arg("cpus", kCpusPerGpu * world.layout.gpus_per_node),
      fmt::arg("gpus", world.layout.gpus_per_node));
  for (const Node& node : world.nodes) {
    text += fmt::format("NodeName={} NodeAddr={}{}\n", node.name, management_address(node),
                        node.is_drained ? " State=DRAIN Reason=excluded" : "");
  }
  // Only where it is needed, since it keeps a node from its next job for a moment.
  if (world.job_offers(Capability::kPyTorch))
    text += fmt::format("Epilog={}\n", slurm_path::kEpilog);
  return text;
}

fs::path tool_file(const NodeFiles& files, const char* name) {
  return files.file(fmt::format("{}/{}", node_path::kTools, name));
}

}  // namespace

void install_slurm_on_login_node(const World& world, const NodeFiles& files) {
  const fs::path configs = files.written + slurm_path::kConfigs;
  write_file(configs / "slurm.conf", slurm_conf(world));
  write_file(configs / "cgroup.conf", "CgroupPlugin=cgroup/v1\n");  // Version 2 needs systemd.
  // Slurm counts a GPU only if it has a device file.
  const int gpus = world.layout.gpus_per_node;
  for (int gpu = 0; gpu < gpus; ++gpu)
    files.link(fmt::format("{}/devices/gpu{}", slurm_path::kConfigs, gpu), "/dev/null");
  write_file(configs / "gres.conf",
             fmt::format("Name=gpu File={}/devices/gpu[0-{}] Flags=nvidia_gpu_env\n",
                         slurm_path::kConfigs, gpus - 1));
  write_file(files.file(slurm_path::kTaskProlog),
             fmt::format(fmt::runtime(kTaskPrologScript), fmt::arg("shells", slurm_path::kShells),
                         fmt::arg("job_env", node_path::kEnvironment)),
             0755);
  write_file(files.file(slurm_path::kEpilog), kEpilogScript, 0755);
  fs::create_directories(files.written + slurm_path::kShells);
  create_file(files.file(slurm_path::kHistory));

  install_slurm_tools(files);
  fs::create_symlink(fmt::format("{}/node-tool", node_path::kPrograms), tool_file(files, "sudo"));
  write_file(files.file(kAbsentTool), kAbsentToolScript, 0755);
}

void install_slurm_tools(const NodeFiles& files) {
  fs::create_directories(files.written + "/var/spool/slurmd");
  write_file(tool_file(files, "sacct"), kSacctScript, 0755);
  fs::create_symlink(fmt::format("{}/job-monitor", node_path::kPrograms),
                     tool_file(files, "job-monitor"));
}

}  // namespace rankdrill
