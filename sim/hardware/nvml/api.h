// What NVML's calls have in common. The numbers and layouts in this folder are those of NVIDIA's
// nvml.h, which the build does not need.
#pragma once

#include <string_view>
#include <type_traits>

#include "sim/hardware/node_state.h"
#include "sim/hardware/readings.h"

namespace rankdrill::vgpu::nvml {

enum Result {
  kSuccess = 0,
  kUninitialized = 1,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kNotFound = 6,
  kInsufficientSize = 7,
  kDriverNotLoaded = 9,
  kGpuIsLost = 15,
  kResetRequired = 16,
  kDriverMismatch = 18,
  kVersionMismatch = 25,
  kUnknown = 999,
};

// An nvmlDevice_t is the address of a GPU's state. It is checked before it is followed.
using Device = const GpuState*;

// Whether a GPU can be asked anything: NVML is initialised, the handle is one that it gave out,
// and the GPU is still on the bus.
Result check(Device device);
int index_of(Device device);

// The first member of a structure that NVML has in several versions.
template <class Structure>
constexpr unsigned version_of(unsigned number) {
  return sizeof(Structure) | number << 24U;
}

// Stores what `read` returns, which is called only for a GPU that passes the check.
template <class T, class Read>
Result query(Device device, T* out, Read read) {
  if (const Result problem = check(device); problem != kSuccess) return problem;
  if (out == nullptr) return kInvalidArgument;
  *out = read();
  return kSuccess;
}

// For what only the GPU's firmware knows.
template <class T, class Read>
Result ask_firmware(Device device, T* out, Read read) {
  if (check(device) == kSuccess && is_hung(*device)) return kResetRequired;
  return query(device, out, read);
}

template <class T>
Result answer(Device device, T* out, std::type_identity_t<T> value) {
  return query(device, out, [&] { return value; });
}

template <class T>
Result answer_both(Device device, T* first, T* second, T first_value, T second_value) {
  const Result result = answer(device, first, first_value);
  return result != kSuccess ? result : answer(device, second, second_value);
}

Result copy_text(std::string_view text, char* out, unsigned size);

}  // namespace rankdrill::vgpu::nvml

// Exports `function` under a second name too.
#define NVML_ALIAS(name, function) [[gnu::alias(#function)]] decltype(function) name
