// A cluster with a platform's job on it, ready to start, and to start again.
#pragma once

#include <memory>
#include <vector>

#include "runner/files/run_paths.h"
#include "runner/launcher/job.h"
#include "runner/platform/node_setup.h"

namespace rankdrill {

class Deployment final : public Cluster {
 public:
  // A cluster that lets its nodes see the host's files hides `hidden_folder` from them, if it can.
  // Throws CannotRun.
  Deployment(const World& world, const Platform& platform, const fs::path& hidden_folder = {});

  const Platform& platform() const { return platform_; }
  JobLaunch launch() const { return platform_.workload->launch(*platform_.hardware, *this); }
  // The job must be destroyed before this is.
  std::unique_ptr<Job> start_job(const RunPaths& paths, const OnProgress& on_progress);

  // Clears what the last job wrote, so that the next does all its steps, and reads the master's
  // settings, which may have been edited. Everything else stays as it is. Under Slurm it empties
  // the queue, and moves the job off any node that is drained or down. Otherwise every node must be
  // up.
  void reset_for_rerun();
  // Whether a Python file or the launch script has been changed on any node since it was built.
  bool has_edited_code() const;

 private:
  Deployment(const World& nominal, const Platform& platform, const fs::path& hidden_folder,
             const Software& software);

  void set_shell_environments();
  Environment shell_environment(const Node& node) const;
  void populate_login_node(const NodeFiles& files) const;
  void move_to_idle_nodes();
  std::vector<NamedValue> given_by_the_user() const;
  void mask_edited_variables();
  void read_edited_settings();

  Platform platform_;
};

}  // namespace rankdrill
