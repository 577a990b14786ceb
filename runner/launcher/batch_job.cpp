#include "runner/launcher/batch_job.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

#include "base/errors.h"
#include "runner/cluster/scheduler/slurm_paths.h"
#include "runner/node/rank_tools.h"
#include "runner/node/slurm/task_socket.h"
#include "runner/process/interrupt.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestSlurmWait = 60s;

// Slurm counts in minutes, so each stands for two seconds of the job's modelled allocation.
int time_limit_minutes(const World& world) {
  constexpr int kModelledMsPerMinute = 2000;
  constexpr int kMostMinutes = 12 * 60;
  return std::min(1 + (world.settings.allocation_ms - 1) / kModelledMsPerMinute, kMostMinutes);
}

std::string node_list(const World& world) {
  Strings names;
  for (const Node* node : world.job_nodes()) names.push_back(node->name);
  return fmt::to_string(fmt::join(names, ","));
}

bool comes_true(const std::function<bool()>& condition, Milliseconds limit) {
  for (const auto deadline = Clock::now() + limit; !condition();) {
    if (Clock::now() > deadline) return false;
    throw_if_interrupted();
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

fs::path with_its_folder(fs::path file) {
  fs::create_directories(file.parent_path());
  return file;
}

// A job of the urgent partition asks for all the GPUs of the same nodes. Slurm has dealt with it
// once it has started, or has a reason to wait.
std::string urgent_job_commands(const World& world) {
  return fmt::format(
      "set -e; id=$(sbatch --parsable --job-name=evaluate --partition={} --nodelist={} "
      "--gpus-per-node={} --time=4:00:00 --output=/dev/null --wrap='sleep 4h'); "
      "timeout 60 sh -c \"while squeue -h -j $id -o '%T %r' | grep -q 'PENDING None'; do "
      "sleep 0.05; done\"",
      kUrgentPartition, node_list(world), world.layout.gpus_per_node);
}

// The end of the job's time is brought forward to now, unless the learner has asked for more.
std::string time_limit_commands(const World& world, const std::string& id) {
  return fmt::format(
      "seconds=$(($(SLURM_TIME_FORMAT=%s squeue -h -j {0} -o '%e - %S'))); "
      "[ $seconds -le $((60 * {1})) ] || exit 0; "
      "scontrol update JobId={0} EndTime=now+1 || scontrol update JobId={0} EndTime=now+5; "
      "timeout 60 sh -c 'while squeue -h -j {0} -t running | grep -q .; do sleep 0.1; done'",
      id, time_limit_minutes(world));
}

}  // namespace

std::string batch_script(const World& world, int tasks_per_node) {
  const int minutes = time_limit_minutes(world);
  return fmt::format(
      "#!/bin/sh\n"
      "#SBATCH --job-name=train\n"
      "#SBATCH --partition={}\n"
      "#SBATCH --nodes={}\n"
      "#SBATCH --ntasks-per-node={}\n"
      "#SBATCH --gpus-per-node={}\n"
      "#SBATCH --time={:02}:{:02}:00\n"
      "#SBATCH --chdir={}\n"
      "{}\n"
      "# This script runs on the job's first node, where the ranks meet.\n"
      "export MASTER_ADDR=$(hostname -i)\n"
      "srun job-monitor {}\n",
      world.scheduler.partition, world.layout.nodes, tasks_per_node, world.layout.gpus_per_node,
      minutes / 60, minutes % 60, kSharedFolder,
      world.scheduler.requeues ? "#SBATCH --requeue\n" : "", node_path::kLaunchScript);
}

// The socket listens before this returns, so no task can miss its proxy.
Process spawn_task_proxy(Task task, int place_on_node) {
  Strings& arguments = task.command.arguments;
  arguments.at(0) = fmt::format("{}/job-monitor", node_path::kPrograms);
  arguments.at(1) = kProxyFlag;
  return fork_child(task.placement, [&] {
    const Descriptor listener = listen_for_task(std::to_string(place_on_node));
    task.command.descriptors[kProxyListener] = listener.get();
    exec_command(task.command);
  });
}

BatchJob::BatchJob(const Cluster& cluster, const RunPaths& paths)
    : cluster_(cluster),
      log_(with_its_folder(paths.slurm_log()), paths.arrivals_of(paths.slurm_log())),
      history_file_(open_file(on_login(slurm_path::kHistory), O_RDONLY | O_NOFOLLOW)) {
  submit();
  await_start();
  output_copy_ = create_file(paths.root / output_name_);
}

fs::path BatchJob::on_login(const std::string& path) const {
  return cluster_.nodes().root_from_outside(login_.index).string() + path;
}

void BatchJob::submit() {
  static const RE2 accepted(R"(Submitted batch job (\d+))");
  const Output answer = cluster_.execute(
      login_, fmt::format("cd; sbatch --nodelist={} --output={}/slurm-%j.out {}",
                          node_list(cluster_.world()), kSharedFolder, slurm_path::kJobScript));
  if (!RE2::PartialMatch(answer.text, accepted, &id_))
    throw CannotRun(fmt::format("Slurm did not take the job: {}", trim(answer.text)));
  output_name_ = fmt::format("slurm-{}.out", id_);
  log_.append(answer.text);
}

// Slurm makes the output's file as it starts the script.
void BatchJob::await_start() {
  const fs::path output = on_login(fmt::format("{}/{}", kSharedFolder, output_name_));
  comes_true([&] { return fs::exists(output) || has_ended(); }, kLongestSlurmWait);
  if (!fs::exists(output)) {
    const Output state = cluster_.execute(
        login_, fmt::format("squeue -h -t all -j {0} -o '%T, %r'; scancel --quiet {0}", id_));
    throw CannotRun(fmt::format("Slurm did not start job {}: {}", id_, trim(state.text)));
  }
  output_ = open_file(output, O_RDONLY | O_NOFOLLOW);
}

void BatchJob::copy_output() {
  // The last is the shell's complaint about a line of the script.
  static const RE2 of_slurm(R"(^(srun|slurmstepd[\w.-]*|/var/spool/slurmd/\S+): )");
  const std::string bytes = read_all(output_.get(), output_name_);
  write_all(output_copy_.get(), bytes, output_name_);
  for (const std::string& line : take_lines(unfinished_line_ += bytes)) {
    if (RE2::PartialMatch(line, of_slurm)) log_.append(line + "\n");
  }
}

bool BatchJob::has_ended() {
  history_ += read_all(history_file_.get(), slurm_path::kHistory);
  return history_.find(fmt::format("JobId={} ", id_)) != std::string::npos;
}

bool BatchJob::interrupt(Interruption::Kind kind) {
  if (kind == Interruption::kJobCancelled || kind == Interruption::kStepCancelled) {
    cluster_.set_up(login_, "scancel " + id_ + (kind == Interruption::kStepCancelled ? ".0" : ""));
    return true;
  }
  const World& world = cluster_.world();
  cluster_.set_up(login_, kind == Interruption::kPreemption ? urgent_job_commands(world)
                                                            : time_limit_commands(world, id_));
  return has_ended();
}

// srun prints its last lines while the job is completing. With a lost node, that can last minutes.
void BatchJob::await_end() {
  comes_true(
      [&] {
        copy_output();
        return has_ended();
      },
      kLongestSlurmWait);
  cluster_.execute(login_, fmt::format("timeout 3 sh -c 'while squeue -h -j {} -t completing | "
                                       "grep -q .; do sleep 0.05; done'",
                                       id_));
  copy_output();
}

}  // namespace rankdrill
