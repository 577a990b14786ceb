// The virtual GPU as the job sees it: host memory, and arithmetic on a stream's thread.
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "base/errors.h"
#include "sim/device/device.h"
#include "sim/device/virtual/card.h"
#include "sim/device/virtual/gemm.h"
#include "sim/device/virtual/nccl_host.h"
#include "sim/device/virtual/roofline.h"
#include "sim/device/virtual/runtime.h"

namespace rankdrill {
namespace {

class VirtualDevice final : public Device {
 public:
  VirtualDevice(int ordinal, double launch_overhead_us)
      : ordinal_(ordinal), clock_(launch_overhead_us) {}

  std::string name() const override { return fmt::format("GPU {} (virtual)", ordinal_); }

  void* allocate(std::size_t bytes) override { return vgpu::allocate_memory(bytes); }

  void release(void* memory) noexcept override {
    stream_.synchronize();
    std::free(memory);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    synchronize();
    std::memcpy(to, from, bytes);
  }

  void launch(const kernels::Kernel& kernel) override {
    clock_.add(kernel);
    stream_.enqueue([kernel] {
      std::visit(
          [](const auto body) {
            for (Index i = 0; i < body.count; ++i) body(i);
          },
          kernel);
    });
  }

  void gemm(const Gemm& product) override {
    clock_.add(product);
    stream_.enqueue([product] { vgpu::run_gemm(product); });
  }

  void synchronize() override {
    clock_.wait_for_card();
    stream_.synchronize();
  }

  void begin_range(const char* /*name*/) override { clock_.begin(); }

  RangeTiming end_range() override {
    stream_.synchronize();
    return clock_.end();
  }

  bool times_are_modelled() const override { return true; }

  cudaStream_t stream() override { return vgpu::handle_of(stream_); }

  NcclApi load_nccl(const fs::path& library) override { return vgpu::host_nccl(library, ordinal_); }

 private:
  int ordinal_;
  vgpu::Roofline clock_;
  vgpu::Stream stream_;
};

}  // namespace

int device_count() { return vgpu::kCardsPerNode; }

std::unique_ptr<Device> open_device(int ordinal, double launch_overhead_us) {
  if (ordinal >= device_count()) throw CannotRun(fmt::format("there is no GPU {}", ordinal));
  return std::make_unique<VirtualDevice>(ordinal, launch_overhead_us);
}

}  // namespace rankdrill
