#include "runner/launcher/snapshot.h"

#include <fmt/format.h>
#include <algorithm>

#include "runner/launcher/node_downloads.h"

namespace rankdrill {

namespace {

// Some probes spend a second waiting, so this is well above the number of cores.
constexpr std::size_t kNodesAtOnce = 16;
constexpr int kNodesThatAskEveryRank = 16;
constexpr std::chrono::seconds kLongestDiagnostic{20};

// Another node stands in for a master that is down.
const Node& acting_master(const Cluster& cluster) {
  for (const Node* node : cluster.world().job_nodes()) {
    if (cluster.is_up(*node)) return *node;
  }
  return cluster.world().master();
}

Task task_that_saves(const Cluster& cluster, const Node& node, const Diagnostic& diagnostic,
                     const RunPaths& paths) {
  const std::string command = expand_command(
      diagnostic.command, {cluster.host(node).root, cluster.world().next_node(node).address});
  const bool is_simple = command.find_first_of(";|(") == std::string::npos;
  Task task = cluster.task(node, is_simple ? "exec " + command : command);
  task.on_exit = [&cluster, command,
                  lists_variables = diagnostic.name == "env" && cluster.is_up(node),
                  file = paths.evidence() / node.name / fmt::format("{}.txt", diagnostic.name)](
                     ExitStatus status, const std::string& output) {
    // A learner may have added any variable to job.env.
    const std::string text =
        cluster.secret_mask().applied_to(lists_variables ? shareable_environment(output) : output);
    write_file(file, fmt::format("[{}] $ {}\n{}{}", timestamp(), command, text,
                                 status.ok() ? "" : fmt::format("({})\n", status.text())));
  };
  return task;
}

}  // namespace

Snapshot::Snapshot(boost::asio::io_context& io, const Cluster& cluster,
                   std::vector<Diagnostic> diagnostics, RunPaths paths, bool all_connected,
                   std::function<void()> on_taken)
    : io_(io),
      cluster_(cluster),
      diagnostics_(std::move(diagnostics)),
      paths_(std::move(paths)),
      all_connected_(all_connected),
      on_taken_(std::move(on_taken)) {
  begin_pass(kOneByOne);
}

Snapshot::Pass Snapshot::pass_of(const Diagnostic& diagnostic) {
  if (diagnostic.is(Diagnostic::kProbe)) return kProbes;
  return diagnostic.is(Diagnostic::kReading) ? kReadings : kOneByOne;
}

void Snapshot::begin_pass(Pass pass) {
  pass_ = pass;
  started_ = finished_ = 0;
  while (started_ < std::min(nodes_.size(), kNodesAtOnce)) start_next_node();
}

void Snapshot::start_next_node() {
  const Node& node = *nodes_[started_++];
  fs::create_directories(paths_.evidence() / node.name);
  std::vector<Task> tasks;
  for (const Diagnostic& diagnostic : diagnostics_) {
    if (pass_of(diagnostic) != pass_ || diagnostic.is(Diagnostic::kOnLoginNode)) continue;
    if (diagnostic.is(Diagnostic::kOnMasterOnly) && &node != &acting_master(cluster_)) continue;
    Task each = task_that_saves(cluster_, node, diagnostic, paths_);
    if (const auto text = excuse(node, diagnostic)) {
      each.on_exit({}, fmt::format("({})\n", *text));
    } else {
      tasks.push_back(std::move(each));
    }
  }
  if (pass_ == kProbes && cluster_.world().job_offers(Capability::kPyTorch) && cluster_.is_up(node))
    tasks.push_back(download(cluster_, node, files_of_ranks(cluster_.world(), node, paths_)));
  const PoolLimits limits{.at_once = pass_ == kOneByOne ? 1 : 4, .each = kLongestDiagnostic};
  pools_.emplace_back(io_, std::move(tasks), limits, [this] { on_node_done(); });
}

// No node begins a pass before the last one has been over them all.
void Snapshot::on_node_done() {
  if (++finished_ == nodes_.size())
    return pass_ == kProbes ? on_taken_() : begin_pass(pass_ == kOneByOne ? kReadings : kProbes);
  if (started_ < nodes_.size()) start_next_node();
}

std::optional<std::string> Snapshot::excuse(const Node& node, const Diagnostic& diagnostic) const {
  const World& world = cluster_.world();
  if (!cluster_.is_up(node)) return node.name + " does not answer";
  if (diagnostic.is(Diagnostic::kNeedsCommunicator) && !all_connected_)
    return "not asked: not every rank is known to have a communicator";
  if (diagnostic.is(Diagnostic::kAsksEveryRank) &&
      node.first_rank >= kNodesThatAskEveryRank * world.layout.gpus_per_node) {
    return fmt::format(
        "not asked: this report covers the whole job, and the first {} nodes have it",
        kNodesThatAskEveryRank);
  }
  return std::nullopt;
}

void save_diagnostics_of_login_node(const Cluster& cluster,
                                    const std::vector<Diagnostic>& diagnostics,
                                    const RunPaths& paths) {
  const Node login = cluster.world().login_node();
  if (!cluster.is_up(login)) return;
  fs::create_directories(paths.evidence() / login.name);
  std::vector<Task> tasks;
  for (const Diagnostic& each : diagnostics) {
    if (each.is(Diagnostic::kOnLoginNode))
      tasks.push_back(task_that_saves(cluster, login, each, paths));
  }
  CommandPool::run(std::move(tasks), {.at_once = 4, .each = kLongestDiagnostic});
}

}  // namespace rankdrill
