// A known-answer test of a GPU's arithmetic, as vendors' diagnostics run on a suspect node.
#pragma once

#include "sim/device/device.h"

namespace rankdrill {

// It is one product of two square matrices.
inline constexpr int kSelfTestSide = 32;
inline constexpr double kSelfTestFlops = 2.0 * kSelfTestSide * kSelfTestSide * kSelfTestSide;

struct SelfTestResult {
  int wrong = 0, checked = 0;
};

SelfTestResult self_test(Device& device);

}  // namespace rankdrill
