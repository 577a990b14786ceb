// Each node's launcher.log. As with torchrun, a node's launcher tells only of that node's ranks.
#pragma once

#include <string_view>
#include <vector>

#include "runner/cluster/job_state.h"
#include "runner/cluster/run_paths.h"

namespace rankdrill {

class LauncherLog {
 public:
  LauncherLog(const World& world, const RunPaths& paths);

  void about_rank(int rank, std::string_view level, std::string_view message);
  // `exit_order` lists the ranks as they exited.
  void summarise(const JobState& state, const std::vector<int>& exit_order);

 private:
  const World& world_;
  std::vector<Descriptor> files_;
};

}  // namespace rankdrill
