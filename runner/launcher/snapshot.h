// Saves the diagnostics' output under evidence/ while the job is still up.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "runner/cluster/cluster.h"
#include "runner/files/run_paths.h"
#include "runner/launcher/diagnostics.h"

namespace rankdrill {

// Writes evidence/NODE/NAME.txt for each of the job's nodes and each diagnostic. A bounded number
// of nodes is worked on at once, so that a large job's diagnostics do not starve each other.
class Snapshot {
 public:
  // Starts at once, and calls `on_taken` from the loop.
  Snapshot(boost::asio::io_context& io, const Cluster& cluster, std::vector<Diagnostic> diagnostics,
           RunPaths paths, bool all_connected, std::function<void()> on_taken);

 private:
  // In the first pass a node runs one command at a time, or `ps` would list the others.
  enum Pass { kOneByOne, kReadings, kProbes };
  static Pass pass_of(const Diagnostic& diagnostic);

  void begin_pass(Pass pass);
  void start_next_node();
  void on_node_done();
  // Why this node does not run it, as its file will say.
  std::optional<std::string> excuse(const Node& node, const Diagnostic& diagnostic) const;

  boost::asio::io_context& io_;
  const Cluster& cluster_;
  const std::vector<const Node*> nodes_ = cluster_.world().job_nodes();
  std::vector<Diagnostic> diagnostics_;
  RunPaths paths_;
  bool all_connected_;
  std::function<void()> on_taken_;
  std::deque<CommandPool> pools_;
  Pass pass_ = kOneByOne;
  std::size_t started_ = 0, finished_ = 0;
};

// The same for those that run on the login node, which a Snapshot leaves out.
void save_diagnostics_of_login_node(const Cluster& cluster,
                                    const std::vector<Diagnostic>& diagnostics,
                                    const RunPaths& paths);

}  // namespace rankdrill
