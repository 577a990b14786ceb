#include "faults/world.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.h"
#include "base/random.h"

namespace rankdrill {
namespace {

// NCCL pauses this long times the attempt's number: 0.9 s in all, where its defaults take a minute.
constexpr int kRetries = 8, kRetryPauseMs = 25;
constexpr const char* kRetryPause = "NCCL_SOCKET_RETRY_SLEEP_MSEC";

}  // namespace

void Layout::check() const {
  if (world_size() > kMostRanks) {
    throw BadInput(fmt::format("{} nodes of {} GPUs make {} ranks; the limit on one machine is {}",
                               nodes, gpus_per_node, world_size(), kMostRanks));
  }
}

World::World(Layout layout, std::uint64_t seed) : layout(layout) {
  Random random(seed, "world");
  const int first_host = random.between(11, 120);
  const auto address = [](int host) { return fmt::format("{}{}", kSubnetPrefix, host); };
  unused_address = address(first_host - random.between(1, 9));
  master_port = random.between(29'400, 29'599);
  settings.data_seed = random.between(1, 9999);

  for (int i = 0; i < layout.nodes; ++i) {
    nodes.push_back({.name = fmt::format("node{}", i),
                     .address = address(first_host + i),
                     .environment = {{"MASTER_ADDR", address(first_host)},
                                     {"MASTER_PORT", std::to_string(master_port)},
                                     {"NODE_RANK", std::to_string(i)},
                                     {"NCCL_DEBUG", "INFO"},
                                     {"NCCL_SOCKET_RETRY_CNT", std::to_string(kRetries)},
                                     {kRetryPause, std::to_string(kRetryPauseMs)}}});
  }
  number_ranks(layout.gpus_per_node);
}

void World::number_ranks(int gpus_per_node) {
  layout = {static_cast<int>(nodes.size()), gpus_per_node};
  for (int i = 0; i < layout.nodes; ++i) {
    nodes[i].first_rank = i * gpus_per_node;
    nodes[i].environment["WORLD_SIZE"] = std::to_string(layout.world_size());
    nodes[i].environment["LOCAL_WORLD_SIZE"] = std::to_string(gpus_per_node);
  }
}

void World::stretch_deadlines(int factor) {
  for (int* deadline :
       {&settings.init_timeout_ms, &settings.collective_timeout_ms, &settings.grace_ms}) {
    *deadline = static_cast<int>(
        std::min<std::int64_t>(std::int64_t{*deadline} * factor, Settings::kLongestWaitMs));
  }
  for (Node& node : nodes) node.environment[kRetryPause] = std::to_string(kRetryPauseMs * factor);
}

}  // namespace rankdrill
