// The nodes of a drill's first run. They stay up, with a hung job still hung, while the learner
// investigates.
#pragma once

#include <optional>

#include "runner/run/run.h"

namespace rankdrill {

class LiveCluster {
 public:
  // Builds the nodes. Throws CannotRun.
  LiveCluster(const Plan& plan, const RunSetup& setup);

  // Ends the previous job, if there is one, and runs the job on the nodes as they now are.
  // Throws BadInput if one of them is down.
  RunResult run(const RunSetup& setup);

  const Deployment& nodes() const { return cluster_; }
  bool is_up(const Node& node) const { return cluster_.is_up(node); }
  // Whether they have all gone, as they do when left alone for too long.
  bool has_expired() const;
  // Whether the learner has run anything on a node.
  bool is_touched() const { return touched_; }

  // For the learner's own commands. These two throw BadInput if the node is down.
  Output execute(const Node& node, const std::string& script);
  Task task(const Node& node, const std::string& script);

  // The nodes shut down by themselves after this time. With no limit, they stay up.
  void expire_after(std::optional<Milliseconds> limit) const { cluster_.expire_after(limit); }

 private:
  void require_up(const Node& node) const;

  const Plan& plan_;
  Deployment cluster_;
  std::unique_ptr<Job> job_;  // After the cluster, so that the ranks are reaped first.
  bool has_run_ = false, touched_ = false;
};

}  // namespace rankdrill
