#include "runner/launcher/snapshot.h"

#include <fmt/format.h>
#include <algorithm>

#include "runner/launcher/node_downloads.h"

namespace rankdrill {

namespace {

// Some probes spend a second waiting, so this is well above the number of cores.
constexpr std::size_t kNodesAtOnce = 16;
constexpr int kNodesThatAskEveryRank = 16;

// Another node stands in for a master that is down.
const Node& acting_master(const Cluster& cluster) {
  for (const Node* node : cluster.world().job_nodes()) {
    if (cluster.is_up(*node)) return *node;
  }
  return cluster.world().master();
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
    if (pass_of(diagnostic) != pass_) continue;
    if (diagnostic.is(Diagnostic::kOnMasterOnly) && &node != &acting_master(cluster_)) continue;
    Task each = task(node, diagnostic);
    if (const auto text = excuse(node, diagnostic)) {
      each.on_exit({}, fmt::format("({})\n", *text));
    } else {
      tasks.push_back(std::move(each));
    }
  }
  if (pass_ == kProbes && cluster_.world().job_offers(Capability::kPyTorch) && cluster_.is_up(node))
    tasks.push_back(download(cluster_, node, files_of_ranks(cluster_.world(), node, paths_)));
  const PoolLimits limits{.at_once = pass_ == kOneByOne ? 1 : 4,
                          .each = std::chrono::seconds(20)};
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

Task Snapshot::task(const Node& node, const Diagnostic& diagnostic) const {
  const std::string command = expand_command(
      diagnostic.command, {cluster_.host(node).root, cluster_.world().next_node(node).address});
  const bool is_simple = command.find_first_of(";|(") == std::string::npos;
  Task task = cluster_.task(node, is_simple ? "exec " + command : command);
  task.on_exit = [this, command, lists_variables = diagnostic.name == "env" && cluster_.is_up(node),
                  file = paths_.evidence() / node.name / fmt::format("{}.txt", diagnostic.name)](
                     ExitStatus status, const std::string& output) {
    // A learner may have added any variable to job.env.
    const std::string text =
        cluster_.secret_mask().applied_to(lists_variables ? shareable_environment(output) : output);
    write_file(file, fmt::format("[{}] $ {}\n{}{}", timestamp(), command, text,
                                 status.ok() ? "" : fmt::format("({})\n", status.text())));
  };
  return task;
}

}  // namespace rankdrill
