#include "runner/cluster/launcher_log.h"

#include <fmt/format.h>

#include <algorithm>

namespace rankdrill {

LauncherLog::LauncherLog(const World& world, const RunPaths& paths) : world_(world) {
  for (const Node& node : world.nodes) {
    fs::create_directories(paths.launcher_log(node.name).parent_path());
    files_.push_back(create_file(paths.launcher_log(node.name)));
    about_rank(
        node.first_rank, "INFO",
        fmt::format("starting {} of {} on {} ({})", counted(world.layout.gpus_per_node, "rank"),
                    world.layout.world_size(), node.name, node.address));
  }
}

void LauncherLog::about_rank(int rank, std::string_view level, std::string_view message) {
  write_all(files_.at(rank / world_.layout.gpus_per_node).get(),
            fmt::format("[{}] [launcher] {} {}\n", timestamp(), level, message), "launcher.log");
}

void LauncherLog::summarise(const JobState& state, const std::vector<int>& exit_order) {
  for (const Node& node : world_.nodes) {
    const auto first_failure = std::ranges::find_if(exit_order, [&](int rank) {
      return &world_.node_of(rank) == &node && !state.ranks[rank].exit->ok();
    });
    const bool sound = first_failure == exit_order.end();
    const std::string_view level = sound ? "INFO" : "ERROR";
    about_rank(node.first_rank, level,
               sound ? fmt::format("summary of {}: every rank succeeded", node.name)
                     : fmt::format("summary of {}: the first rank here to end badly was rank {}",
                                   node.name, *first_failure));
    for (int local = 0; local < world_.layout.gpus_per_node; ++local) {
      const int rank = node.first_rank + local;
      about_rank(rank, level,
                 fmt::format("  rank {} (local rank {}): {}", rank, local,
                             state.ranks[rank].exit->text()));
    }
  }
}

}  // namespace rankdrill
