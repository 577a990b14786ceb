#include "runner/workload/job_limits.h"

#include <fmt/format.h>

namespace rankdrill {

std::optional<std::string> time_overrun(const World& world, const RankState& rank) {
  if (rank.device_ms <= world.settings.allocation_ms) return std::nullopt;
  return fmt::format("accounting: {:.0f} ms used of {} ms allocated ({})", rank.device_ms,
                     world.settings.allocation_ms, rank.latest.times.label());
}

std::optional<MemoryKill> MemoryLimit::overrun(const Cluster& cluster, int rank,
                                               const JobState& state) {
  const World& world = cluster.world();
  const Node& node = world.node_of(rank);
  const bool is_pytorch = world.job_offers(Capability::kPyTorch);
  const auto mib_of = [&](int each) { return state.ranks[each].latest.host_bytes >> 20U; };
  if (is_pytorch) first_mib_.try_emplace(rank, mib_of(rank));

  std::int64_t used = 0;
  std::int64_t limit = 0;
  int largest = node.first_rank;
  for (int each = node.first_rank; each < node.first_rank + world.layout.gpus_per_node; ++each) {
    used += mib_of(each);
    limit += world.settings.host_memory_mib + (first_mib_.contains(each) ? first_mib_.at(each) : 0);
    if (mib_of(each) > mib_of(largest)) largest = each;
  }
  if (used <= limit) return std::nullopt;

  const std::string process =
      is_pytorch
          ? cluster.execute(node, fmt::format("exec rank-process {}", world.local_rank(largest)))
                .text
          : "(train)";
  return MemoryKill{
      largest,
      {fmt::format("memory: the job's cgroup uses {} MiB, and its limit is {} MiB", used, limit),
       fmt::format("Memory cgroup out of memory: Killed process {}, anon-rss: {} MiB",
                   trim(process), mib_of(largest))}};
}

}  // namespace rankdrill
