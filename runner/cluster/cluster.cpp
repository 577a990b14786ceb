#include "runner/cluster/cluster.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.h"
#include "runner/cluster/registry.h"
#include "sim/kernel_log.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr Milliseconds kCommandLimit = std::chrono::minutes(2);
constexpr int kCommandsAtOnce = 16;

std::unique_ptr<Nodes> build_nodes(const World& world, const ClusterType& type,
                                   const NodeRequest& request) {
  // A fix or a setting can ask for more than the drill did.
  if (const auto lack = first_missing(world.cluster_needs(), type.offers()))
    throw CannotRun(cluster_refusal(type, *lack));
  type.check_tools();
  return type.build(world, request);
}

}  // namespace

Cluster::Cluster(const World& world, const ClusterType& type, const NodeRequest& request)
    : offers_(type.offers()),
      nodes_(build_nodes(world, type, request)),
      world_(address_map().real(world)) {}

Task Cluster::task(const Node& node, const std::string& script) const {
  // The file is tried in a subshell first, so that a slip in it cannot end the shell that would
  // mend it.
  const std::string line =
      fmt::format("[ \"$(exec 2>&-; . {0}{1} >&-; echo 1)\" ] && . {0}{1} >&-; {2}",
                  host(node).root, node_path::kEnvironment, script);
  return nodes_->place(node.index, {{"/bin/sh", "-c", line}, environment(node), descriptors_});
}

Output Cluster::execute(const Node& node, const std::string& script) const {
  return run_task(task(node, script), kCommandLimit);
}

void Cluster::execute_everywhere(
    const std::function<std::string(const Node&)>& script,
    const std::function<void(const Node&, const std::string&)>& on_output) const {
  std::vector<Task> tasks;
  for (const Node& node : world_.nodes) {
    if (!is_up(node)) continue;
    tasks.push_back(task(node, script(node)));
    tasks.back().on_exit = [&](ExitStatus /*status*/, const std::string& output) {
      if (on_output) on_output(node, output);
    };
  }
  CommandPool::run(std::move(tasks), {.at_once = kCommandsAtOnce, .each = kCommandLimit});
}

void Cluster::set_up(const Node& node, const std::string& script) const {
  const Output output = execute(node, script);
  if (output.status.ok()) return;
  check_intact();
  const Strings lines = split_lines(output.text);
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("] ERROR ") != std::string::npos; });
  throw CannotRun(fmt::format("setting up {} ended in {}: {}", node.name, output.status.text(),
                              error != lines.end() ? *error : trim(output.text)));
}

bool Cluster::has_outages(int step) const {
  return std::ranges::any_of(
      world_.nodes, [&](const Node& node) { return node.outage && node.outage->step == step; });
}

void Cluster::cause_outages(int step) {
  for (Node& node : world_.nodes) {
    if (!node.outage || node.outage->step != step) continue;
    if (node.outage->is_of_an_adapter()) {
      const char* part = node.outage->kind == Outage::kPortDies ? "cable" : "adapter";
      execute(node, fmt::format("exec break-link {} {}", node.index, part));
    } else {
      nodes_->cause_outage(node, node.outage->kind);
    }
    if (node.outage->kind == Outage::kPowerOff && world_.has_fabric()) {
      const auto survivor =
          std::ranges::find_if(world_.nodes, [&](const Node& each) { return is_up(each); });
      if (survivor != world_.nodes.end())
        execute(*survivor, fmt::format("exec break-link {} power", node.index));
    }
    if (node.outage->kind == Outage::kCableOut) note_in_kernel_log(node, {"eth0: carrier lost"});
    node.outage.reset();
  }
}

void Cluster::note_in_kernel_log(const Node& node, const Strings& lines) const {
  std::string text;
  for (const std::string& line : lines) text += kernel_line(line);
  execute(node, fmt::format("printf %s {} >>{}{}", shell_quoted(text), host(node).root,
                            node_path::kKernelLog));
}

}  // namespace rankdrill
