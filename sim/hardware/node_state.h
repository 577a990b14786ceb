// The state of a node's virtual GPUs, adapters and driver. All its processes share it, and its
// tools show it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/hardware/fabric/adapter.h"
#include "sim/hardware/gpu_model.h"

namespace rankdrill::vgpu {

// A defect in the hardware. It first shows after `healthy_collectives` collectives.
enum class Flaw { kNone, kMemoryCell, kBusLink, kArithmetic, kNvLink, kFirmwareHang };

struct PcieLink {
  int generation = 4, lanes = 16;

  // Each generation doubles a lane's rate, and the fourth has 16 Gb/s.
  double gbps() const { return lanes << static_cast<unsigned>(generation); }
};

struct GpuCondition {
  Flaw flaw = Flaw::kNone;
  int healthy_collectives = 0;
  int clock_percent = 100;  // What its cooling allows.
  int corrected_errors = 0;
  int power_limit_watts = kMostWatts;
  int failing_nvlink = 0;  // For Flaw::kNvLink.
  PcieLink pcie;
  int products_per_error = 1;  // For Flaw::kArithmetic. With 1, every matrix product is wrong.

  // The power that a busy GPU draws above idle follows its clock.
  int power_percent() const {
    return 100 * (power_limit_watts - kIdleWatts) / (kMostWatts - kIdleWatts);
  }
  int speed_percent() const { return std::min(clock_percent, power_percent()); }
  // A reset restarts the firmware, and puts a spare row of memory in a bad one's place.
  void reset() {
    if (flaw == Flaw::kFirmwareHang || flaw == Flaw::kMemoryCell) flaw = Flaw::kNone;
  }
};

struct ProcessMemory {
  int pid = 0;
  std::int64_t bytes = 0;

  // A GPU takes its memory back from a process that has ended.
  bool is_live() const;
};

// How NCCL's data last went between a GPU and another node. Each way is faster than the one before.
enum class NetworkPath { kNone, kSocket, kHostMemory, kGpuDirect };

struct GpuState {
  GpuCondition condition;
  int times_shown = 0;    // The times that the flaw has shown, since the GPU was last reset.
  int remapped_rows = 0;  // After uncorrectable errors, by earlier resets.
  NetworkPath network_path = NetworkPath::kNone;
  std::int64_t capacity = std::int64_t{80} << 30U;
  std::int64_t collectives = 0;  // Launched on it by all processes.
  std::int64_t most_used = 0;    // The most memory that its processes have held together.
  // How long its kernels have computed, and how long NCCL's have run, which is mostly waiting for
  // peers. Both are added to atomically.
  std::int64_t busy_ns = 0, communicating_ns = 0;
  std::array<ProcessMemory, 2 * std::size_t{kGpusPerNode}> holdings;

  bool has_shown(Flaw flaw) const { return condition.flaw == flaw && times_shown > 0; }
  std::int64_t used() const;
  // A holding for this process, or null if none is left.
  ProcessMemory* hold();
  // Adds to a holding, unless that would overfill the GPU.
  bool take(ProcessMemory& holding, std::size_t bytes);
};

// NVIDIA's software on a node. Only a node with a fabric has the module nvidia_peermem, and the
// NVSwitch that needs a fabric manager.
struct DriverState {
  // One of another release than the driver refuses to start.
  enum FabricManager { kRunning, kStopped, kWrongRelease };

  bool is_loaded = true;
  // An upgrade replaces the libraries at once, and the kernel's module when that is next loaded.
  bool has_upgraded_libraries = false, has_upgraded_module = false;
  bool has_peer_memory = true;
  FabricManager fabric_manager = kRunning;

  bool is_mismatched() const { return has_upgraded_libraries != has_upgraded_module; }
};

struct NodeState {
  int driver_cuda_version = kCudaVersion;  // The newest runtime that the driver serves.
  int count = kGpusPerNode;
  std::array<GpuState, kGpusPerNode> gpus;
  bool is_in_a_node = true;
  bool is_spare = false;
  int index = 0;  // In the cluster.
  DriverState driver;
  Fabric fabric = Fabric::kEthernet;
  int adapter_count = 0;
  std::array<Adapter, kAdaptersPerNode> adapters;

  // Outside a node, the process gets healthy GPUs of its own, VIRTUAL_GPU_COUNT of them if that is
  // set. There CUDA_VISIBLE_DEVICES speaks of the host's real GPUs, and hides none of these.
  static NodeState& of_this_node();

  bool has_fabric() const { return fabric != Fabric::kEthernet; }
  bool has_nvlink() const { return has_fabric(); }
  // The GPUs on the bus, as CUDA_VISIBLE_DEVICES picks and orders them.
  std::vector<int> visible() const;
};

std::string bus_id_of(int gpu);
// Differs from node to node, by the host's name.
std::array<std::uint8_t, 16> uuid_of(int gpu);
// "GPU-8f6c1a2e-...", as NVML and CUDA_VISIBLE_DEVICES write it.
std::string uuid_text(int gpu);
// "13.0".
std::string cuda_version_text(int version);

}  // namespace rankdrill::vgpu
