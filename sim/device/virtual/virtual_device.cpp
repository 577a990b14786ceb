// The virtual GPU as the job sees it: host memory, and arithmetic on a stream's thread.
#include <fmt/format.h>

#include <Eigen/Core>
#include <cstdlib>
#include <cstring>

#include "base/errors.h"
#include "sim/device/device.h"
#include "sim/device/virtual/card.h"
#include "sim/device/virtual/nccl_host.h"
#include "sim/device/virtual/runtime.h"

namespace rankdrill {
namespace {

// Either order of storage, so that a transpose needs no copy.
template <bool Transposed>
using Operand = Eigen::Map<const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic,
                                               Transposed ? Eigen::RowMajor : Eigen::ColMajor>,
                           0, Eigen::OuterStride<>>;

template <bool TransposeA, bool TransposeB>
void multiply(const Gemm& g) {
  for (Eigen::Index i = 0; i < g.batches; ++i) {
    const Operand<TransposeA> a(g.a + i * g.m * g.k, g.m, g.k, g.leading_a());
    const Operand<TransposeB> b(g.b + i * g.k * g.n, g.k, g.n, g.leading_b());
    Eigen::Map<Eigen::MatrixXf> c(g.c + i * g.m * g.n, g.m, g.n);
    if (g.beta == 0) {
      c.setZero();  // As in BLAS, the old contents are not read: they may be NaN.
    } else {
      c *= g.beta;
    }
    c.noalias() += g.alpha * a * b;
  }
}

class VirtualDevice final : public Device {
 public:
  explicit VirtualDevice(int ordinal) : ordinal_(ordinal) {}

  std::string name() const override { return fmt::format("GPU {} (virtual)", ordinal_); }

  void* allocate(std::size_t bytes) override { return vgpu::allocate_memory(bytes); }

  void release(void* memory) noexcept override {
    stream_.synchronize();
    std::free(memory);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    stream_.synchronize();
    std::memcpy(to, from, bytes);
  }

  void launch(const kernels::Kernel& kernel) override {
    stream_.enqueue([kernel] {
      std::visit(
          [](const auto body) {
            for (kernels::Index i = 0; i < body.count; ++i) body(i);
          },
          kernel);
    });
  }

  void gemm(const Gemm& product) override {
    const auto run = product.transpose_a
                         ? (product.transpose_b ? multiply<true, true> : multiply<true, false>)
                         : (product.transpose_b ? multiply<false, true> : multiply<false, false>);
    stream_.enqueue([run, product] { run(product); });
  }

  void synchronize() override { stream_.synchronize(); }

  cudaStream_t stream() override { return vgpu::handle_of(stream_); }

  NcclApi load_nccl(const fs::path& library) override { return vgpu::host_nccl(library, ordinal_); }

 private:
  int ordinal_;
  vgpu::Stream stream_;
};

}  // namespace

int device_count() { return vgpu::kCardsPerNode; }

std::unique_ptr<Device> open_device(int ordinal) {
  if (ordinal >= device_count()) throw CannotRun(fmt::format("there is no GPU {}", ordinal));
  return std::make_unique<VirtualDevice>(ordinal);
}

}  // namespace rankdrill
