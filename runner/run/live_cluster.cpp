#include "runner/run/live_cluster.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace rankdrill {

LiveCluster::LiveCluster(const Plan& plan, const RunSetup& setup)
    : plan_(plan),
      cluster_(changed_world(plan, {}, setup.platform), setup.platform, setup.answers_folder()) {}

RunResult LiveCluster::run(const RunSetup& setup) try {
  // Slurm does without a compute node that is down.
  const World& world = cluster_.world();
  for (const Node& node : world.has_slurm() ? std::vector{world.login_node()} : world.nodes)
    require_up(node);
  const bool is_first = !std::exchange(has_run_, true);
  if (!is_first) {
    job_.reset();
    cluster_.reset_for_rerun();
  }
  fs::create_directories(setup.folder);
  const std::string began = timestamp();
  job_ = cluster_.start_job(RunPaths{setup.folder}, setup.on_progress);
  setup.platform.cluster->keeps_nodes() ? job_->run_until_hung() : job_->run_to_end();
  const auto conclude = [&] {
    return conclude_run(plan_, {}, setup, {cluster_, job_->state(), began});
  };
  if (RunResult result = conclude(); !is_first || result.reproduced() || !job_->is_held())
    return result;

  // The scenario has a sign that shows only as the job is ended.
  job_->run_to_end();
  return conclude();
} catch (const std::system_error&) {
  job_.reset();  // Nothing is watching its ranks any more.
  throw;
}

bool LiveCluster::has_expired() const {
  return std::ranges::none_of(cluster_.world().nodes,
                              [&](const Node& node) { return is_up(node); });
}

Output LiveCluster::execute(const Node& node, const std::string& script) {
  require_up(node);
  touched_ = true;
  return cluster_.execute(node, script);
}

Task LiveCluster::task(const Node& node, const std::string& script) {
  require_up(node);
  touched_ = true;
  return cluster_.task(node, script);
}

void LiveCluster::require_up(const Node& node) const {
  if (!is_up(node)) throw BadInput(fmt::format("{} does not answer", node.name));
}

}  // namespace rankdrill
