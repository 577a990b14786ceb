#include "sim/device/memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace rankdrill {

void* DeviceMemory::allocate(std::size_t bytes, std::string_view purpose) {
  const std::size_t left = capacity_ - in_use_;
  void* memory = bytes <= left ? device_.allocate(bytes) : nullptr;
  if (memory == nullptr) {
    throw OutOfMemory(fmt::format(
        "{} is out of memory: asked for {} ({}), {}; the capacity is {} and this process holds {}",
        device_.name(), format_bytes(bytes), purpose,
        bytes <= left ? "which the card refused" : format_bytes(left) + " free",
        format_bytes(capacity_), format_bytes(in_use_)));
  }
  in_use_ += bytes;
  peak_ = std::max(peak_, in_use_);
  return memory;
}

void DeviceMemory::release(void* memory, std::size_t bytes) noexcept {
  device_.release(memory);
  in_use_ -= bytes;
}

}  // namespace rankdrill
