#include "sim/hardware/cuda/host_kernels.h"

#include <algorithm>
#include <ctime>

#include "base/clock.h"
#include "sim/hardware/cuda/devices.h"
#include "sim/hardware/speeds.h"

namespace rankdrill::vgpu {
namespace {

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

constinit thread_local Clock::duration kernel_began{};
// Only on a throttled GPU, since it costs a system call.
constinit thread_local std::chrono::nanoseconds cpu_time_at_kernel{};

}  // namespace

extern "C" {

int virtual_gpu_begin_kernel(int device, void* stream) {
  if (const cudaError_t error = on_stream(static_cast<cudaStream_t>(stream), finish, device))
    return error;
  if (context_of(device).state().condition.speed_percent() < 100)
    cpu_time_at_kernel = thread_cpu_time();
  kernel_began = Clock::now().time_since_epoch();
  return cudaSuccess;
}

void virtual_gpu_end_kernel(int device) {
  GpuState& state = context_of(device).state();
  if (const int percent = state.condition.speed_percent(); percent < 100) {
    const auto worked = thread_cpu_time() - cpu_time_at_kernel;
    std::this_thread::sleep_for(worked * (100 - percent) / percent);
  }
  std::atomic_ref(state.busy_ns) +=
      (Clock::now().time_since_epoch() - kernel_began) / std::chrono::nanoseconds(1);
}

bool virtual_gpu_has_modelled_clock() { return ClockFile::of_this_node() != nullptr; }

void virtual_gpu_model_kernel(int device, const VirtualGpuWork* work) {
  ModelledClock& clock = *context_of(device).modelled_clock();
  const double computing_ms = arithmetic_ms(work->fp32_flops, kFp32Flops) +
                              arithmetic_ms(work->tf32_flops, kTf32Flops) +
                              arithmetic_ms(work->half_flops, kTensorCoreFlops);
  clock.add_kernel(std::max(computing_ms, memory_ms(work->bytes)));
  if (work->blocks_host) clock.wait_for_gpu();
}

double virtual_gpu_collective_ms(int device, double healthy_ms) {
  return context_of(device).paced_ms(healthy_ms);
}

bool virtual_gpu_miscomputes(int device) { return context_of(device).spoils_next_product(); }

void virtual_gpu_fail_assertion(int device) { context_of(device).fail_assertion(); }

}  // extern "C"

}  // namespace rankdrill::vgpu
