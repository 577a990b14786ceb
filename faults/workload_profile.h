// What faults know of the job that they break. The defaults describe the built-in job.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "faults/capability.h"

namespace rankdrill {

// What the job did to one GPU in its first steps, with nothing wrong.
struct GpuUse {
  std::int64_t peak_bytes = 0;
  std::int64_t collectives = 0;  // Launched by the middle of those steps.
};

struct WorkloadProfile {
  static constexpr int kUsualGpuMemoryMib = 40 * 1024;  // An A100's.
  static constexpr int kMostGpuMemoryMib = 256 * 1024;
  static constexpr int kOldestCudaMajor = 12;

  Capabilities offers = {Capability::kSettings,      Capability::kHooks,
                         Capability::kMetrics,       Capability::kFlightRecord,
                         Capability::kInstalledNccl, Capability::kSelfContained};
  std::string logs = "rank-*";  // The names of the files that take a node's share of its output.
  // The key under which a scenario says what is different for this job, if it has one.
  std::string scenario_key;
  // Its own defaults, where they are not those of Settings.
  std::map<std::string, std::string> settings;

  // A job that takes no settings could be of any size, so faults are fitted to these instead.
  int gpu_memory_mib = kUsualGpuMemoryMib;
  int cuda_major = kOldestCudaMajor;  // Of its runtime, or at least that.
  std::vector<GpuUse> use_by_rank;    // Empty until the job has been measured.
};

}  // namespace rankdrill
