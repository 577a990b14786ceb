// The virtual GPU as the built-in job uses it: CUDA's calls, and its own arithmetic on the CPU.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <bit>

#include "base/errors.h"
#include "sim/device/device.h"
#include "sim/device/virtual/cpu_kernels.h"
#include "sim/device/virtual/gemm.h"
#include "sim/device/virtual/roofline.h"
#include "sim/hardware/cuda/host_kernels.h"
#include "sim/hardware/node_state.h"
#include "sim/log.h"

namespace rankdrill {
namespace {

void check_cuda(cudaError_t error, std::string_view call) {
  if (error != cudaSuccess)
    throw std::runtime_error(fmt::format("{} failed: {}", call, cudaGetErrorString(error)));
}

// Gives the node's number for it.
int open_gpu(int ordinal) {
  if (const cudaError_t error = cudaSetDevice(ordinal))
    throw CannotRun(
        fmt::format("cudaSetDevice({}) failed: {}", ordinal, cudaGetErrorString(error)));
  check_cuda(cudaFree(nullptr), "cudaFree");  // The usual way to make a context.
  int bus = 0;
  check_cuda(cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, ordinal), "cudaDeviceGetAttribute");
  return bus - static_cast<int>(vgpu::kFirstPciBus);
}

double clock_share_of(int gpu) {
  return vgpu::NodeState::of_this_node().gpus.at(gpu).condition.speed_percent() / 100.0;
}

void spoil(const Gemm& product) {
  constexpr std::uint32_t kTopOfExponent = 1U << 30U;
  const Index last = Index{product.m} * product.n - 1;
  product.c.set(
      last, std::bit_cast<float>(std::bit_cast<std::uint32_t>(product.c[last]) | kTopOfExponent));
}

class VirtualDevice final : public Device {
 public:
  VirtualDevice(int ordinal, double launch_overhead_us)
      : ordinal_(ordinal),
        gpu_(open_gpu(ordinal)),
        clock_(launch_overhead_us, clock_share_of(gpu_)) {
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreate");
  }
  ~VirtualDevice() override { cudaStreamDestroy(stream_); }
  VirtualDevice(const VirtualDevice&) = delete;
  VirtualDevice& operator=(const VirtualDevice&) = delete;

  std::string name() const override { return fmt::format("GPU {} (virtual)", gpu_); }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t error = cudaMalloc(&memory, bytes);
    if (error != cudaErrorMemoryAllocation) check_cuda(error, "cudaMalloc");
    return memory;
  }

  void release(void* memory) noexcept override { cudaFree(memory); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    synchronize();
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "cudaMemcpyAsync");
  }

  void launch(const kernels::Kernel& kernel) override {
    clock_.add(kernel);
    as_a_kernel([&] { vgpu::run_kernel(kernel); });
  }

  void gemm(const Gemm& product) override {
    clock_.add(product);
    as_a_kernel([&] {
      vgpu::run_gemm(product);
      if (virtual_gpu_miscomputes(ordinal_)) spoil(product);
    });
  }

  void synchronize() override {
    clock_.wait_for_gpu();
    check_cuda(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

  void begin_range(const char* /*name*/) override { clock_.begin(); }

  RangeTiming end_range() override { return clock_.end(); }

  bool times_are_modelled() const override { return true; }

  double collective_ms(double healthy_ms) override {
    return virtual_gpu_collective_ms(ordinal_, healthy_ms);
  }

  cudaStream_t stream() override { return stream_; }

  NcclApi load_nccl(const fs::path& library) override {
    NcclApi api = NcclApi::load(library);
    if (const char* reason = virtual_gpu_adopt_nccl(api.library)) throw CannotRun(reason);
    virtual_gpu_exempt_nccl_memory();
    // The driver stands in front of this call, as it would if libnccl were linked.
    api.comm_destroy = ncclCommDestroy;
    return api;
  }

 private:
  // As on a real GPU, an error is reported by the next call that waits.
  template <class Work>
  void as_a_kernel(const Work& work) const {
    if (virtual_gpu_begin_kernel(ordinal_, stream_) != cudaSuccess) return;
    try {
      work();
    } catch (const kernels::AssertionFailed& failure) {
      log::warning("virtual-gpu", "a kernel's assertion failed: {}", failure.what());
      virtual_gpu_fail_assertion(ordinal_);
    }
    virtual_gpu_end_kernel(ordinal_);
  }

  int ordinal_, gpu_;
  vgpu::Roofline clock_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace

// Even where the driver is too old, so that it is opening a device that fails, with CUDA's error.
int device_count() { return static_cast<int>(vgpu::NodeState::of_this_node().visible().size()); }

std::string probe_nccl(const fs::path& library) {
  return open_device(0)->load_nccl(library).version_text();
}

std::unique_ptr<Device> open_device(int ordinal, double launch_overhead_us) {
  return std::make_unique<VirtualDevice>(ordinal, launch_overhead_us);
}

}  // namespace rankdrill
