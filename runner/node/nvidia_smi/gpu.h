// The GPUs that one run of nvidia-smi is about.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.h"
#include "sim/hardware/readings.h"

namespace rankdrill::smi {

struct Process {
  int pid;
  std::string name;
  std::int64_t mib;
};

struct Gpu {
  vgpu::NodeState& node;
  int index;

  vgpu::GpuState& state() const { return node.gpus.at(index); }
  vgpu::Readings readings() const { return vgpu::readings_of(state(), index); }
  std::string bus_id() const;   // "000000A1:10:00.0".
  std::string heading() const;  // "GPU 0: Virtual A100 (UUID: GPU-...)".
  std::vector<Process> processes() const;
  // If a process is on the GPU, the first call waits for one of NVML's sampling periods.
  int busy_percent() const;
};

using Gpus = std::vector<Gpu>;

// Those that -i names, or all. One that has left the bus is reported and left out. Throws Failure
// if an id names no GPU, if none is left, or if one is left out and every one is needed.
Gpus open_gpus(vgpu::NodeState& node, const Strings& ids, bool needs_every_one);

// Takes as long as the driver does to give up on those of them whose firmware has hung.
void wait_for_firmware(const Gpus& gpus);

// The local time, as the table and the report give it.
std::string date_text();

}  // namespace rankdrill::smi
