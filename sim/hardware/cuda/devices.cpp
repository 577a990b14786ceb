#include "sim/hardware/cuda/devices.h"

#include <dlfcn.h>
#include <pthread.h>

#include <deque>

#include "sim/hardware/kernel_records.h"
#include "sim/kernel_log.h"

namespace rankdrill::vgpu {
namespace {

struct Devices {
  Devices() {
    const NodeState& node = NodeState::of_this_node();
    for (const int gpu : node.visible()) contexts.emplace_back(contexts.size(), gpu);
    if (contexts.empty()) error = cudaErrorNoDevice;
    // Within a major release, CUDA runs on an older driver.
    if (node.driver_cuda_version / 1000 < runtime_version() / 1000)
      error = cudaErrorInsufficientDriver;
    if (node.has_nvlink() && node.driver.fabric_manager != DriverState::kRunning)
      error = cudaErrorSystemNotReady;
    if (!node.driver.is_loaded) {
      error = cudaErrorNoDevice;
    } else if (node.driver.is_mismatched()) {
      stage_kernel_lines(version_mismatch_records(node));
      error = cudaErrorSystemDriverMismatch;
    }
  }

  std::deque<Context> contexts;
  cudaError_t error = cudaSuccess;
};

// Never destroyed: threads that use CUDA may outlive main().
Devices& devices() {
  static Devices* const all = [] {
    pthread_atfork(nullptr, nullptr, [] { devices().error = cudaErrorInitializationError; });
    return new Devices;
  }();
  return *all;
}

}  // namespace

cudaError_t start_cuda() { return devices().error; }

int visible_devices() { return static_cast<int>(devices().contexts.size()); }

Context& context_of(int device) { return devices().contexts[device]; }

int& current_device() {
  constinit thread_local int device = 0;
  return device;
}

int runtime_version() {
  const auto is_loaded = [](const char* name) {
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  };
  return is_loaded("libcudart.so.12") && !is_loaded("libcudart.so.13") ? 12'000 : kCudaVersion;
}

cudaError_t finish(const Stream& stream) {
  stream.synchronize();
  if (const cudaError_t error = context_of(stream.traits().device).error()) return error;
  return overlooked_refusal();
}

}  // namespace rankdrill::vgpu
