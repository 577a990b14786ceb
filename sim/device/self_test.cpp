#include "sim/device/self_test.h"

#include <vector>

#include "sim/device/matmul.h"
#include "sim/device/memory.h"

namespace rankdrill {

// A matrix times the identity is itself, exactly, in any order of summing.
SelfTestResult self_test(Device& device) {
  constexpr int kSide = kSelfTestSide;
  constexpr int kCount = kSide * kSide;
  std::vector<float> values(kCount);
  std::vector<float> identity(kCount);
  for (int i = 0; i < kCount; ++i) {
    values[i] = static_cast<float>(i) / kCount;
    identity[i] = i / kSide == i % kSide ? 1 : 0;
  }

  DeviceMemory memory(device, SIZE_MAX);
  Buffer<float> a(memory, kCount, {"the self-test"});
  Buffer<float> b(memory, kCount, {"the self-test"});
  const Buffer<float> product(memory, kCount, {"the self-test"});
  a.upload(values);
  b.upload(identity);
  matmul(device, product.data(), {a.data(), kSide, kSide}, {b.data(), kSide, kSide});

  SelfTestResult result{.checked = kCount};
  const std::vector<float> computed = product.download();
  for (int i = 0; i < kCount; ++i) result.wrong += computed[i] == values[i] ? 0 : 1;
  return result;
}

}  // namespace rankdrill
