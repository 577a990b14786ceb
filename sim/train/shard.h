// This rank's place in a tensor-parallel group. The default is a group of one.
#pragma once

#include <functional>

#include "sim/device/memory.h"

namespace rankdrill {

struct Shard {
  int index = 0;
  int count = 1;
  // Sums a buffer over the group, in place.
  std::function<void(Buffer<float>&)> sum = [](Buffer<float>& /*alone*/) {};
};

}  // namespace rankdrill
