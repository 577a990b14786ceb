#include "runner/cluster/rank_command.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "base/clock.h"
#include "runner/cluster/base_cache.h"

namespace rankdrill {
namespace {

// Where the user's LD_LIBRARY_PATH finds the driver's library, if it does.
std::optional<fs::path> driver_folder() {
  const char* search_path = std::getenv("LD_LIBRARY_PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "");
  std::error_code unreadable;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/') && fs::exists(folder + "/libcuda.so.1", unreadable))
      return fs::canonical(folder);
  }
  return std::nullopt;
}

// The sandbox's nodes all see the same real cards, so ranks are dealt out over them.
void assign_gpu(Command& command, const World& world, const Platform& platform, int rank) {
  command.arguments.insert(command.arguments.end(),
                           {"--gpu", std::to_string(rank % platform.gpus)});
  Environment& environment = *command.environment;
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    environment["CUDA_VISIBLE_DEVICES"] = visible;
  }
  if (const auto driver = driver_folder()) environment["LD_LIBRARY_PATH"] = *driver;
  // NCCL lets two ranks share a card only if it takes them to be on different hosts.
  if (world.layout.gpus_per_node > platform.gpus) {
    environment["NCCL_HOSTID"] = fmt::format("{}-{}", world.node_of(rank).name, rank);
  }
}

}  // namespace

Environment node_environment(const Node& node) {
  Environment environment = node.environment;
  environment.insert({{"HOME", "/workspace"},
                      {"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"},
                      {"NCCL_DEBUG_TIMESTAMP_LEVELS", "ALL"},
                      {"NCCL_DEBUG_TIMESTAMP_FORMAT", kNcclTimestampFormat}});
  return environment;
}

Command rank_command(const World& world, const Platform& platform, int rank) {
  const Node& node = world.node_of(rank);
  Command command{
      .arguments = {fs::path(node_path::kPrograms) / platform.rank_program(), "--config",
                    node_path::kConfig, "--data", node_path::kData, "--checkpoints",
                    node_path::kCheckpoints, "--nccl", node_path::kNccl, "--supervised"},
      .environment = node_environment(node)};
  command.environment->insert(
      {{"RANK", std::to_string(rank)}, {"LOCAL_RANK", std::to_string(rank - node.first_rank)}});
  if (world.settings.starts_from_base()) {
    command.arguments.insert(command.arguments.end(), {"--base", node_path::kBaseModel});
  }
  if (platform.on_gpu()) assign_gpu(command, world, platform, rank);
  return command;
}

std::vector<Share> rank_shares(const World& world, const Platform& platform) {
  std::vector<Share> shares = {{platform.nccl, node_path::kNccl}};
  if (world.settings.starts_from_base()) {
    shares.push_back({cached_base_model(world.settings), node_path::kBaseModel});
  }
  if (!platform.on_gpu()) return shares;

  for (const fs::path& folder :
       {fs::path(RANKDRILL_CUDA_LIBRARY_DIR), driver_folder().value_or("/usr/lib")}) {
    if (!folder.string().starts_with("/usr/")) shares.push_back({folder, folder});
  }
  for (const auto& entry : fs::directory_iterator("/dev")) {
    const std::string name = entry.path().filename();
    if (name.starts_with("nvidia") || name == "dxg") shares.push_back({entry.path(), entry.path()});
  }
  return shares;
}

}  // namespace rankdrill
