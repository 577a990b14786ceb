#include "sim/hardware/nccl/host.h"

#include <dlfcn.h>
#include <nccl.h>

#include <atomic>

#include "sim/hardware/cuda/devices.h"
#include "sim/hardware/cuda/host_kernels.h"
#include "sim/hardware/cuda/memory.h"
#include "sim/hardware/cuda/redirect.h"
#include "sim/hardware/nccl/adapters.h"
#include "sim/hardware/nccl/launch.h"
#include "sim/hardware/nccl/lazy_pages.h"
#include "sim/hardware/nccl/peer_memory.h"
#include "sim/hardware/nccl/resting_calls.h"
#include "sim/hardware/nccl/settings.h"

namespace rankdrill::vgpu {
namespace {

void* stock_library = nullptr;
std::atomic<bool> is_memory_counted = true;

cudaError_t find_driver_call(const char* name, void** function, int* status) {
  using Find = cudaError_t (*)(const char*, void**, std::uint64_t, int*);
  const auto find = reinterpret_cast<Find>(own_call("cudaGetDriverEntryPoint"));
  const cudaError_t error = find(name, function, 0, status);
  if (std::string_view(name) == "cuLaunchKernelEx")
    *function = reinterpret_cast<void*>(launch_nccl_kernel);
  return error;
}

cudaError_t fill(void* to, int byte, std::size_t bytes, cudaStream_t handle) {
  return on_stream(handle, [&](const Stream& stream) {
    stream.synchronize();
    fill_lazily(to, byte, bytes);
    return cudaSuccess;
  });
}

// On x86-64 a function may leave out trailing parameters that it does not use, and these do.
template <class Function>
void* entry(Function function) {
  return reinterpret_cast<void*>(+function);
}

// Where NCCL's copy of the runtime is answered otherwise than any program's.
CallTable special_runtime_calls() {
  void* const succeed = entry([] { return cudaSuccess; });
  return {
      {"cudaGetDriverEntryPoint",
       entry([](const char* name, void** function, std::uint64_t /*flags*/, int* status) {
         return find_driver_call(name, function, status);
       })},
      {"cudaGetDriverEntryPointByVersion",
       entry([](const char* name, void** function, unsigned /*version*/, std::uint64_t /*flags*/,
                int* status) { return find_driver_call(name, function, status); })},
      {"cudaLaunchKernel",
       entry([](const void* stub, dim3 /*grid*/, dim3 /*block*/, void** arguments,
                std::size_t /*shared_bytes*/, cudaStream_t stream) {
         cudaLaunchConfig_t config{};
         config.stream = stream;
         return launch_one_rank_kernel(&config, stub, arguments);
       })},
      {"cudaLaunchKernelExC", entry(launch_one_rank_kernel)},
      {"cudaMalloc", entry([](void** out, std::size_t bytes) {
         return allocate_on_device(out, bytes, is_memory_counted);
       })},
      {"cudaIpcGetMemHandle", entry(export_block)},
      {"cudaIpcOpenMemHandle", entry(import_block)},
      {"cudaIpcCloseMemHandle", entry(close_imported_block)},
      {"cudaMemsetAsync", entry(fill)},
      {"cudaMemset",
       entry([](void* to, int byte, std::size_t bytes) { return fill(to, byte, bytes, {}); })},
      // It would otherwise clear the last error of the program's own runtime.
      {"cudaGetLastError", succeed},
      // NCCL takes memory from its pool only for a CUDA graph.
      {"cudaMemPoolCreate", entry([](void** pool) { return answer(pool, stock_library); })},
      {"cudaMemPoolSetAttribute", succeed},
      {"cudaMemPoolDestroy", succeed},
      {"cudaDeviceSetLimit", succeed},
  };
}

}  // namespace

void attach_to_nccl(void* library) {
  stock_library = library;
  const auto get_version =
      reinterpret_cast<decltype(&ncclGetVersion)>(dlsym(library, "ncclGetVersion"));
  int version = 0;
  get_version(&version);
  const void* inside = reinterpret_cast<void*>(get_version);
  learn_nccl_kernels(inside, version);
  redirect_cuda_runtime(inside, special_runtime_calls());
  redirect_imports(inside, {{"getenv", entry(pinned_setting)},
                            {"memset", entry(fill_lazily)},
                            {"fallocate", entry(reserve_lazily)},
                            {"sched_yield", entry(resting_yield)},
                            {"recv", entry(resting_recv)},
                            {"send", entry(resting_send)},
                            {"usleep", entry(resting_usleep)},
                            {"nanosleep", entry(resting_nanosleep)},
                            {"accept", entry(resting_accept)},
                            {"poll", entry(resting_poll)}});
  redirect_imports(inside, adapter_imports());
}

extern "C" void virtual_gpu_exempt_nccl_memory() { is_memory_counted = false; }

}  // namespace rankdrill::vgpu

// A program that links libnccl reaches this first, and closes sooner. An abort is left at NCCL's
// pace, which decides what the other ranks have time to report.
ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  using namespace rankdrill::vgpu;
  const FastPolling hurry;
  void* const stock = dlsym(stock_library != nullptr ? stock_library : RTLD_NEXT, __func__);
  return reinterpret_cast<decltype(&ncclCommDestroy)>(stock)(comm);
}
