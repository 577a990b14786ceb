// The limits that a scheduler and a kernel would hold a job to. They are checked after each step.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "faults/world.h"
#include "runner/cluster/cluster.h"
#include "runner/launcher/job_state.h"

namespace rankdrill {

// The scheduler's account, if this rank has taken the job past its time.
std::optional<std::string> time_overrun(const World& world, const RankState& rank);

struct MemoryKill {
  int rank;  // The largest on the node.
  Strings kernel_lines;
};

// The ranks of a node share one limit on host memory. PyTorch itself takes hundreds of MiB, which
// differ by release and by device, so its ranks have their allowance on top of what they hold at
// their first step.
class MemoryLimit {
 public:
  // Call it after each step of each rank. It looks at that rank's node.
  std::optional<MemoryKill> overrun(const Cluster& cluster, int rank, const JobState& state);

 private:
  std::map<int, std::int64_t> first_mib_;  // By rank.
};

}  // namespace rankdrill
