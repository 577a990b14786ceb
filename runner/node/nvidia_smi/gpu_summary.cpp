#include "runner/node/nvidia_smi/gpu_summary.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "runner/node/processes.h"
#include "sim/hardware/readings.h"

namespace rankdrill::smi {
namespace {

std::string sensors_text(const vgpu::GpuState& gpu, int index) {
  if (vgpu::is_hung(gpu)) return "its sensors cannot be read";
  const vgpu::Readings now = vgpu::readings_of(gpu, index);
  const char* const without_heat = now.is_power_capped ? "power" : "none";
  return fmt::format("{} MHz  {} C  slowdown: {}  ECC: {} corrected, {} uncorrected", now.clock_mhz,
                     now.celsius, now.is_too_hot ? "thermal" : without_heat, now.corrected_errors,
                     now.uncorrected_errors);
}

void summarise_gpu(const vgpu::GpuState& gpu, int index) {
  fmt::print("GPU {}  {}  ", index, vgpu::bus_id_of(index));
  if (vgpu::is_lost(gpu)) return fmt::print("no answer from the device\n");

  fmt::print("{} of {}  {}\n", format_bytes(gpu.used()), format_bytes(gpu.capacity),
             sensors_text(gpu, index));
  if (gpu.busy_ns > 0) {
    fmt::print("  on GPU {}: kernels have run for {:.3f} s\n", index,
               static_cast<double>(gpu.busy_ns) / 1e9);
  }
  for (const auto& [pid, bytes] : vgpu::processes_on(gpu)) {
    fmt::print("  on GPU {}: pid {} ({}) holds {}\n", index, pid, trim(proc_file(pid, "comm")),
               format_bytes(bytes));
  }
}

}  // namespace

int gpu_summary(vgpu::NodeState& node, const Strings& arguments) {
  if (!arguments.empty()) throw BadInput("gpu-summary takes no arguments");
  fmt::print("Virtual GPUs, modelled by rankdrill. ");
  if (!node.driver.is_loaded || node.driver.is_mismatched()) {
    fmt::print("The driver cannot be asked about them.\n");
    return kExitCheckFailed;
  }
  fmt::print("The driver serves CUDA up to {}.\n",
             vgpu::cuda_version_text(node.driver_cuda_version));
  for (int index = 0; index < node.count; ++index) summarise_gpu(node.gpus.at(index), index);
  return kExitDone;
}

}  // namespace rankdrill::smi
