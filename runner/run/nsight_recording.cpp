#include "runner/run/nsight_recording.h"

#include <fmt/format.h>

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/text.h"
#include "runner/launcher/node_downloads.h"
#include "runner/workload/pytorch/fork_server.h"
#include "runner/workload/pytorch/node_install.h"

namespace rankdrill {
namespace {

constexpr Milliseconds kLongestRecording = std::chrono::minutes(10);

// nsys follows the processes that it starts, so these are not forked from the fork server.
std::string recording_script(const Node& node, const std::string& root) {
  return fmt::format(
      "cd {0}/workspace; unset {1}; {3} profile --trace cuda,nvtx --output {2} sh launch.sh; "
      "{3} stats --quiet --report nvtx_sum {2}.nsys-rep >{2}.txt",
      root, kForkServerVariable, node.name, shell_quoted(nsys_program().value().string()));
}

}  // namespace

bool can_record_with_nsight(const Platform& platform) {
  return platform.offers().covers({Capability::kPyTorch, Capability::kLocalNodes}) &&
         !platform.offers(Capability::kVirtualGpus) && nsys_program();
}

void record_with_nsight(const Plan& plan, const RunResult& run) {
  World world = changed_world(plan, {}, run.platform);
  world.settings = run.world.settings;
  for (Node& node : world.nodes) node.environment[kProfilerVariable] = "nsys";
  const Deployment cluster(world, run.platform);
  const std::vector<const Node*> nodes = cluster.world().job_nodes();
  const PoolLimits all_at_once{.at_once = static_cast<int>(nodes.size()),
                               .each = kLongestRecording};

  std::vector<Task> recordings;
  std::vector<Task> downloads;
  std::string last_line;
  for (const Node* node : nodes) {
    recordings.push_back(cluster.task(*node, recording_script(*node, cluster.host(*node).root)));
    recordings.back().on_exit = [&](ExitStatus status, const std::string& output) {
      const Strings lines = split_lines(trim(output));
      if (!status.ok()) last_line = lines.empty() ? status.text() : lines.back();
    };
    std::vector<Download> files;
    for (const std::string& name : {node->name + ".nsys-rep", node->name + ".txt"})
      files.push_back({"/workspace/" + name, run.paths.nsight() / name});
    downloads.push_back(download(cluster, *node, std::move(files)));
  }
  CommandPool::run(std::move(recordings), all_at_once);
  CommandPool::run(std::move(downloads), all_at_once);
  if (!fs::exists(run.paths.nsight())) throw CannotRun("nsys wrote no report: " + last_line);
}

}  // namespace rankdrill
