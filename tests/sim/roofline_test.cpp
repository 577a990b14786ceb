#include "sim/device/virtual/roofline.h"

#include "tests/support/matchers.h"

namespace rankdrill::vgpu {
namespace {

// It stands for a product of two 8192 x 8192 matrices.
Gemm square_product(Precision precision) {
  const View view(nullptr, precision);
  return {.m = 256, .n = 256, .k = 256, .batches = 1, .a = view, .b = view, .c = view};
}

template <class Operation>
RangeTiming time(double launch_us, const Operation& operation, int times) {
  Roofline clock(launch_us);
  clock.begin();
  for (int i = 0; i < times; ++i) clock.add(operation);
  return clock.end();
}

TEST(Roofline, ALargeProductRunsAtThePeakRateOfItsPrecision) {
  constexpr double kFlops = 2.0 * 8192 * 8192 * 8192;
  EXPECT_NEAR(time(0, square_product(Precision::kFp32), 1).elapsed_ms, kFlops / 19.5e12 * 1000,
              1e-6);
  EXPECT_NEAR(time(0, square_product(Precision::kBf16), 1).elapsed_ms, kFlops / 312e12 * 1000,
              1e-6);
}

TEST(Roofline, AKernelRunsAtTheMemoryBandwidth) {
  const kernels::Kernel fill = kernels::Fill{1'000'000, {}, 0};
  EXPECT_NEAR(time(0, fill, 1).elapsed_ms, 4e6 * 1024 / 2039e9 * 1000, 1e-6);
}

TEST(Roofline, LaunchesHideBehindLongOperationsAndLeaveGapsBetweenShortOnes) {
  const Gemm product = square_product(Precision::kFp32);
  EXPECT_NEAR(time(100, product, 10).elapsed_ms, time(0, product, 10).elapsed_ms + 0.1, 1e-6);
  const RangeTiming gappy = time(100, kernels::Kernel(kernels::Fill{1, {}, 0}), 10);
  EXPECT_NEAR(gappy.elapsed_ms, 1, 1e-3);
  EXPECT_NEAR(gappy.operations.at(4).start_ms, 0.5, 1e-9);
}

}  // namespace
}  // namespace rankdrill::vgpu
