// The job as the nodes' own Slurm has it: its script, its submission, its output and its end.
#pragma once

#include <string>

#include "runner/cluster/cluster.h"
#include "runner/files/log_capture.h"
#include "runner/files/run_paths.h"

namespace rankdrill {

// The text of job.sbatch. Each task runs launch.sh.
std::string batch_script(const World& world, int tasks_per_node);

// Starts the proxy that stands for one of the job's processes (runner/node/slurm/task_socket.h).
// `task` would start the process itself, which is this one of its node's.
Process spawn_task_proxy(Task task, int place_on_node);

// Everything here throws CannotRun.
class BatchJob {
 public:
  // Submits job.sbatch as it now is, for the World's nodes, and returns once Slurm has started it.
  BatchJob(const Cluster& cluster, const RunPaths& paths);

  // Copies what is new in slurm-N.out to the run folder, and Slurm's own lines also to its log.
  void copy_output();
  // Whether Slurm has recorded its end. Its tasks may still be running.
  bool has_ended();
  // Does on the login node what someone else would. Returns whether that is stopping the job.
  bool interrupt(Interruption::Kind kind);
  // For when every task has ended, or has been lost with its node.
  void await_end();

 private:
  fs::path on_login(const std::string& path) const;
  void submit();
  void await_start();

  const Cluster& cluster_;
  const Node login_ = cluster_.world().login_node();
  LogCapture log_;
  std::string id_, output_name_, unfinished_line_, history_;
  Descriptor output_, output_copy_, history_file_;
};

}  // namespace rankdrill
