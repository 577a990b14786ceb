#include "sim/device/virtual/gemm.h"

#include <Eigen/Core>
#include <vector>

namespace rankdrill::vgpu {
namespace {

// Either order of storage, so that a transpose needs no copy.
template <bool Transposed>
using Operand = Eigen::Map<const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic,
                                               Transposed ? Eigen::RowMajor : Eigen::ColMajor>,
                           0, Eigen::OuterStride<>>;

template <bool TransposeA, bool TransposeB>
void multiply(const Gemm& g, const float* all_a, const float* all_b, float* all_c) {
  for (Eigen::Index i = 0; i < g.batches; ++i) {
    const Operand<TransposeA> a(all_a + i * g.m * g.k, g.m, g.k, g.leading_a());
    const Operand<TransposeB> b(all_b + i * g.k * g.n, g.k, g.n, g.leading_b());
    Eigen::Map<Eigen::MatrixXf> c(all_c + i * g.m * g.n, g.m, g.n);
    if (g.beta == 0) {
      c.setZero();  // As in BLAS, the old contents are not read: they may be NaN.
    } else {
      c *= g.beta;
    }
    c.noalias() += g.alpha * a * b;
  }
}

template <class From, class To>
void convert(const void* from, void* to, Index count) {
  using Eigen::Dynamic;
  Eigen::Map<Eigen::Array<To, Dynamic, 1>>(static_cast<To*>(to), count) =
      Eigen::Map<const Eigen::Array<From, Dynamic, 1>>(static_cast<const From*>(from), count)
          .template cast<To>();
}

// The view's numbers as floats: themselves, or a copy in `scratch`.
float* widen(View view, Index count, std::vector<float>& scratch, bool read = true) {
  if (view.precision == Precision::kFp32) return static_cast<float*>(view.data);
  if (std::ssize(scratch) < count) scratch.resize(count);
  if (read) {
    (view.precision == Precision::kFp16
         ? convert<Eigen::half, float>
         : convert<Eigen::bfloat16, float>)(view.data, scratch.data(), count);
  }
  return scratch.data();
}

}  // namespace

void run_gemm(const Gemm& g) {
  thread_local std::array<std::vector<float>, 3> scratch;
  const Index c_count = Index{g.batches} * g.m * g.n;
  float* c = widen(g.c, c_count, scratch[2], g.beta != 0);
  const auto run = g.transpose_a ? (g.transpose_b ? multiply<true, true> : multiply<true, false>)
                                 : (g.transpose_b ? multiply<false, true> : multiply<false, false>);
  run(g, widen(g.a, Index{g.batches} * g.m * g.k, scratch[0]),
      widen(g.b, Index{g.batches} * g.k * g.n, scratch[1]), c);
  if (g.c.precision == Precision::kFp16) convert<float, Eigen::half>(c, g.c.data, c_count);
  if (g.c.precision == Precision::kBf16) convert<float, Eigen::bfloat16>(c, g.c.data, c_count);
}

}  // namespace rankdrill::vgpu
