#pragma once

#include <optional>

#include "base/errors.h"
#include "base/random.h"
#include "sim/device/memory.h"
#include "tests/support/matchers.h"

namespace rankdrill {

// Opens whichever device the test program was linked with.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override {
    try {
      device = open_device(0);
    } catch (const CannotRun& error) {
      GTEST_SKIP() << error.what();
    }
    memory.emplace(*device, std::size_t{64} << 20U);
  }

  std::vector<float> noise(std::size_t count, double spread = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(spread * random.normal());
    return values;
  }

  Buffer<float> on_device(const std::vector<float>& values) {
    Buffer<float> buffer(*memory, std::ssize(values), {"a test"});
    buffer.upload(values);
    return buffer;
  }

  std::unique_ptr<Device> device;
  std::optional<DeviceMemory> memory;
  Random random{1, "test"};
};

}  // namespace rankdrill
