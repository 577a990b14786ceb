#include "runner/node/node_tests/dcgmi/checks.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>

#include "sim/device/memory.h"
#include "sim/device/self_test.h"
#include "sim/hardware/cuda/node_test_calls.h"
#include "sim/hardware/speeds.h"

namespace rankdrill::dcgm {
namespace {

constexpr int kProductsPerSecond = 5;
constexpr int kStressSeconds = 30;
constexpr double kLeastShareOfMemory = 0.75;
constexpr int kLeastPcieGeneration = 3, kLeastPcieLanes = 16;
constexpr double kTargetWatts = 399, kLeastShareOfWatts = 0.75;
constexpr double kLeastShareOfPeakFlops = 0.9;

void check_call(int error, std::string_view call) {
  if (error == cudaSuccess) return;
  throw std::runtime_error(
      fmt::format("{} failed: {}", call, cudaGetErrorString(static_cast<cudaError_t>(error))));
}

void bear_load(const Subject& subject) {
  check_call(virtual_gpu_bear_load(subject.device), "cudaLaunchKernel");
}

bool holds_pattern(Device& device, std::byte* memory, std::size_t bytes, std::uint8_t pattern) {
  const std::vector<std::uint8_t> written(bytes, pattern);
  std::vector<std::uint8_t> read(bytes);
  device.copy(memory, written.data(), bytes);
  device.copy(read.data(), memory, bytes);
  return read == written;
}

void check_temperature(const smi::Gpu& gpu, int seconds, Verdict& verdict) {
  if (!gpu.readings().is_too_hot) return;
  verdict.fail(fmt::format("There were thermal violations totaling {}.0 seconds for GPU {}",
                           seconds, gpu.index));
}

void check_software(const Subject& subject, Verdict& verdict) {
  const vgpu::DriverState& driver = subject.gpu.node.driver;
  if (!driver.is_loaded || driver.is_mismatched()) {
    return verdict.fail(
        fmt::format("Error calling NVML API nvmlInit: {}",
                    driver.is_loaded ? "Driver/library version mismatch" : "Driver Not Loaded"));
  }
  add_known_faults(subject.gpu, verdict);
  if (verdict.result == Verdict::kFail) return;
  cudaError_t error = cudaSetDevice(subject.device);
  if (error == cudaSuccess) error = cudaFree(nullptr);
  if (error == cudaSuccess) return;
  verdict.fail(fmt::format("GPU {} failed to create a CUDA context: {}", subject.gpu.index,
                           cudaGetErrorString(error)));
  if (error == cudaErrorSystemNotReady)
    verdict.fail("Ensure that the FabricManager is running without errors.");
}

// A virtual GPU's memory is the host's, so only windows spread over it are written.
void check_memory(const Subject& subject, Verdict& verdict) {
  constexpr std::size_t kWindows = 64;
  constexpr std::size_t kMostWindowBytes = 16 << 10U;
  const auto device = open_device(subject.device);
  const auto bytes = static_cast<std::size_t>(kLeastShareOfMemory *
                                              static_cast<double>(subject.gpu.state().capacity));
  const auto release = [&](void* memory) { device->release(memory); };
  const std::unique_ptr<void, decltype(release)> block(device->allocate(bytes), release);
  if (!block) {
    return verdict.fail(fmt::format("Couldn't allocate at least {:.1f}% of GPU memory on GPU {}",
                                    100 * kLeastShareOfMemory, subject.gpu.index));
  }
  verdict.notes.push_back(fmt::format("Allocated {} bytes", bytes));
  const std::size_t stride = bytes / kWindows;
  for (std::size_t window = 0; window < kWindows; ++window) {
    bear_load(subject);
    std::byte* const start = static_cast<std::byte*>(block.get()) + window * stride;
    for (const std::uint8_t pattern : {0x00, 0xaa, 0x55, 0xff}) {
      if (holds_pattern(*device, start, std::min(stride, kMostWindowBytes), pattern)) continue;
      return verdict.fail(fmt::format("A memory mismatch was detected on GPU {}, but no error was "
                                      "reported by CUDA or NVML.",
                                      subject.gpu.index),
                          Verdict::kIsolate);
    }
  }
}

// The GPU's products are compared with their known answer, under a load that also uses its NVLinks.
void check_arithmetic(const Subject& subject, Verdict& verdict) {
  const auto device = open_device(subject.device);
  int devices = 0;
  check_call(cudaGetDeviceCount(&devices), "cudaGetDeviceCount");
  if (subject.gpu.node.has_nvlink() && devices > 1) {
    check_call(cudaDeviceEnablePeerAccess((subject.device + 1) % devices, 0),
               "cudaDeviceEnablePeerAccess");
  }
  const int products = kProductsPerSecond * subject.diagnostic_seconds;
  int wrong = 0;
  for (int i = 0; i < products; ++i) {
    bear_load(subject);
    wrong += self_test(*device).wrong;
  }
  verdict.notes.push_back(fmt::format("Checked {} matrix products", products));
  if (wrong > 0) {
    verdict.fail(fmt::format("Found {} faulty memory elements on GPU {}", wrong, subject.gpu.index),
                 Verdict::kIsolate);
  }
  check_temperature(subject.gpu, subject.diagnostic_seconds, verdict);
}

void check_pcie(const Subject& subject, Verdict& verdict) {
  constexpr int kBytes = 4096;
  const int index = subject.gpu.index;
  const auto device = open_device(subject.device);
  DeviceMemory memory(*device, SIZE_MAX);
  const Buffer<std::byte> buffer(memory, kBytes, {"the PCIe test"});
  if (!holds_pattern(*device, buffer.data(), kBytes, 0xa5))
    verdict.fail(fmt::format("A copy to GPU {} and back was changed", index), Verdict::kIsolate);

  const vgpu::PcieLink& link = subject.gpu.state().condition.pcie;
  verdict.notes.push_back(
      fmt::format("Link: Gen{} x{}, {:.2f} GB/s", link.generation, link.lanes, link.gbps() / 8));
  if (link.generation < kLeastPcieGeneration) {
    verdict.fail(fmt::format(
        "GPU {} is running at PCI link generation {}, which is below the minimum allowed link "
        "generation of {} (parameter 'min_pci_generation')",
        index, link.generation, kLeastPcieGeneration));
  }
  // DCGM's own message says "generation" here too.
  if (link.lanes < kLeastPcieLanes) {
    verdict.fail(fmt::format(
        "GPU {} is running at PCI link width {}X, which is below the minimum allowed link "
        "generation of {} (parameter 'min_pci_width')",
        index, link.lanes, kLeastPcieLanes));
  }
}

// A product is timed on the GPU's modelled clock.
void check_speed(const Subject& subject, Verdict& verdict) {
  constexpr double kPeakGflops = vgpu::kFp32Flops / 1e6;
  const auto device = open_device(subject.device);
  device->begin_range("stress");
  self_test(*device);
  const double ms = device->end_range().operations.at(0).duration_ms;
  const double gflops = kPeakGflops * vgpu::arithmetic_ms(kSelfTestFlops, vgpu::kFp32Flops) / ms;
  verdict.notes.push_back(fmt::format("Reached {:.1f} GFLOP/s", gflops));
  if (const double wanted = kLeastShareOfPeakFlops * kPeakGflops; gflops < wanted) {
    verdict.fail(fmt::format(
        "Max stress level of {:.1f} did not reach desired stress level of {:.1f} for GPU {}",
        gflops, wanted, subject.gpu.index));
  }
  check_temperature(subject.gpu, kStressSeconds, verdict);
}

void check_power(const Subject& subject, Verdict& verdict) {
  constexpr double kLeastWatts = kLeastShareOfWatts * kTargetWatts;
  const smi::Gpu& gpu = subject.gpu;
  if (const int limit = gpu.state().condition.power_limit_watts; limit <= kLeastWatts) {
    verdict.result = Verdict::kSkip;
    verdict.warnings.push_back(
        fmt::format("Enforced power limit on GPU {} set to {}.0, which is too low to attempt to "
                    "achieve target power {:.1f}",
                    gpu.index, limit, kLeastWatts));
    return;
  }
  const double watts = vgpu::drawn_milliwatts(gpu.state(), 100) / 1000.0;
  verdict.notes.push_back(fmt::format("Drew {:.1f} W at full load", watts));
  if (watts < kLeastWatts) {
    verdict.fail(
        fmt::format("Max power of {:.1f} did not reach desired power minimum "
                    "target_power_min_ratio of {:.1f} for GPU {}",
                    watts, kLeastWatts, gpu.index));
  }
}

}  // namespace

void Verdict::fail(std::string warning, Priority its_priority) {
  result = kFail;
  priority = std::max(priority, its_priority);
  warnings.push_back(std::move(warning));
}

std::vector<Check> all_checks() {
  return {{"software", "Deployment", 1, check_software},
          {"memory", "Hardware", 2, check_memory},
          {"diagnostic", "Hardware", 3, check_arithmetic},
          {"pcie", "Integration", 2, check_pcie},
          {"targeted_stress", "Stress", 3, check_speed},
          {"targeted_power", "Stress", 3, check_power}};
}

void add_known_faults(const smi::Gpu& gpu, Verdict& verdict) {
  if (vgpu::is_lost(gpu.state()))
    verdict.fail(fmt::format("GPU {} has fallen off the bus", gpu.index), Verdict::kIsolate);
  if (vgpu::is_hung(gpu.state())) {
    verdict.fail(fmt::format(
        "GPU {} requires a reset to recover from a fault. Recovery action: 1 (GPU_RESET).",
        gpu.index));
  }
  if (gpu.readings().remapped_rows.is_pending)
    verdict.fail(fmt::format("GPU {} had memory errors and row remappings are pending", gpu.index));
  for (unsigned link = 0; link < vgpu::kNvLinksPerGpu; ++link) {
    if (!vgpu::is_nvlink_up(gpu.state(), link))
      verdict.fail(fmt::format("GPU {}'s NvLink link {} is currently down", gpu.index, link));
  }
}

}  // namespace rankdrill::dcgm
