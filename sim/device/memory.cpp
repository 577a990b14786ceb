#include "sim/device/memory.h"

#include <fmt/format.h>

#include "base/text.h"

namespace rankdrill {

void* DeviceMemory::allocate(std::size_t bytes, const Purpose& purpose) {
  const std::size_t left = capacity_ - in_use();
  void* memory = bytes <= left ? device_.allocate(bytes) : nullptr;
  if (memory == nullptr) {
    refused_ = fmt::format("{} ({})", format_bytes(bytes), purpose.text);
    throw OutOfMemory(
        fmt::format("{} is out of memory: asked for {}, {}; the capacity is {} and this "
                    "process holds {}: {}",
                    device_.name(), refused_,
                    bytes <= left ? "which the card refused" : format_bytes(left) + " free",
                    format_bytes(capacity_), format_bytes(in_use()), now_.text()));
  }
  now_.bytes[purpose.kind] += static_cast<std::int64_t>(bytes);
  if (now_.total() > peak_.total()) peak_ = now_;
  return memory;
}

void DeviceMemory::release(void* memory, std::size_t bytes, MemoryUse::Kind kind) noexcept {
  device_.release(memory);
  now_.bytes[kind] -= static_cast<std::int64_t>(bytes);
}

std::string MemoryUse::text() const {
  std::string text;
  for (int kind = 0; kind < kOther; ++kind) {
    text += fmt::format("{}{} {}", kind > 0 ? ", " : "", kNames[kind], format_bytes(bytes[kind]));
  }
  return text;
}

void Numbers::upload(std::span<const float> values) {
  std::vector<std::byte> stored(values.size() * bytes_of(precision_));
  for (Index i = 0; i < std::ssize(values); ++i) View(stored.data(), precision_).set(i, values[i]);
  bytes_.upload(stored);
}

std::vector<float> Numbers::download() const {
  std::vector<std::byte> stored = bytes_.download();
  std::vector<float> values(size());
  for (Index i = 0; i < size(); ++i) values[i] = View(stored.data(), precision_)[i];
  return values;
}

}  // namespace rankdrill
