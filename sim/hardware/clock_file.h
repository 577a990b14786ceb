// A node that has this file has modelled clocks: its CUDA events give the time that an A100 would
// have taken. On any other node they give the wall clock's.
#pragma once

#include <array>

#include "base/shared_file.h"
#include "sim/hardware/gpu_model.h"
#include "sim/node_paths.h"

namespace rankdrill::vgpu {

struct ClockSettings {
  double launch_overhead_us = 0;
  double link_gbps = 1;
  int slowest_clock_percent = 100;  // Of all the job's GPUs, on any node.
  bool counts_real_delays = false;
};

// A process's clock, when it last recorded a timed event.
struct ClockReading {
  int pid = 0;
  double now_ms = 0, busy_ms = 0;
};

struct ClockFile {
  static constexpr const char* kPath = "/dev/virtual-gpu-clocks";

  ClockSettings settings;
  std::array<ClockReading, kGpusPerNode> readings{};  // By GPU, for NVML.

  // Null if there is none.
  static ClockFile* of_this_node() {
    static auto* const file = map_shared<ClockFile>(node_path::here(kPath));
    return file;
  }
};

}  // namespace rankdrill::vgpu
