// The job's share of a card: a hard capacity, and buffers that are counted against it.
// NCCL's own buffers are outside the count, because their size varies by rank and release.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "sim/device/device.h"

namespace rankdrill {

struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class DeviceMemory {
 public:
  DeviceMemory(Device& device, std::size_t capacity) : device_(device), capacity_(capacity) {}
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  // Throws OutOfMemory, which names `purpose`.
  void* allocate(std::size_t bytes, std::string_view purpose);
  void release(void* memory, std::size_t bytes) noexcept;

  Device& device() const { return device_; }
  std::size_t capacity() const { return capacity_; }
  std::size_t in_use() const { return in_use_; }
  std::size_t peak() const { return peak_; }

 private:
  Device& device_;
  std::size_t capacity_;
  std::size_t in_use_ = 0;
  std::size_t peak_ = 0;
};

// An array in device memory. It starts uninitialised.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(DeviceMemory& memory, kernels::Index size, std::string_view purpose)
      : data_(static_cast<T*>(memory.allocate(size * sizeof(T), purpose)), Owner{&memory, size}) {}

  T* data() const { return data_.get(); }
  kernels::Index size() const { return data_.get_deleter().size; }

  void upload(std::span<const T> values) {
    if (std::ssize(values) != size()) throw std::logic_error("upload of the wrong size");
    device().copy(data(), values.data(), values.size_bytes());
  }

  std::vector<T> download() const {
    std::vector<T> values(size());
    device().copy(values.data(), data(), size() * sizeof(T));
    return values;
  }

 private:
  struct Owner {
    DeviceMemory* memory;
    kernels::Index size;
    void operator()(T* data) const { memory->release(data, size * sizeof(T)); }
  };

  Device& device() const { return data_.get_deleter().memory->device(); }

  std::unique_ptr<T, Owner> data_{nullptr, Owner{nullptr, 0}};
};

}  // namespace rankdrill
