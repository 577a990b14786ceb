// NVML's start and end, its versions, and the handles of a node's GPUs. As in NVIDIA's,
// CUDA_VISIBLE_DEVICES hides none of them.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <string>

#include "sim/hardware/kernel_records.h"
#include "sim/hardware/nvml/api.h"
#include "sim/hardware/nvml/load.h"
#include "sim/hardware/readings.h"
#include "sim/kernel_log.h"

namespace rankdrill::vgpu::nvml {
namespace {

std::atomic<int> users{0};  // The calls of nvmlInit that no nvmlShutdown has matched.

const NodeState& node() { return NodeState::of_this_node(); }

// The driver cannot open a GPU that has left the bus, and does not say why.
Result open_gpu(int index, Device* out) {
  if (out == nullptr) return kInvalidArgument;
  const GpuState& gpu = node().gpus.at(index);
  if (is_lost(gpu)) return kUnknown;
  *out = &gpu;
  return kSuccess;
}

template <class Matches>
Result find_gpu(const char* name, Device* out, Matches matches) {
  if (users == 0) return kUninitialized;
  if (name == nullptr) return kInvalidArgument;
  for (int index = 0; index < node().count; ++index) {
    if (matches(index)) return open_gpu(index, out);
  }
  return kNotFound;
}

// "domain:bus:device.function", with a domain of any width, in either case.
bool is_bus_id_of(const char* text, int index) {
  char* rest = nullptr;
  const std::string own = bus_id_of(index);
  return std::strtoul(text, &rest, 16) == kPciDomain &&
         strcasecmp(rest, own.c_str() + own.find(':')) == 0;
}

template <class T>
Result answer_for_node(T* out, int NodeState::*member) {
  if (users == 0) return kUninitialized;
  if (out == nullptr) return kInvalidArgument;
  *out = node().*member;
  return kSuccess;
}

}  // namespace

int index_of(Device device) {
  for (int index = 0; index < node().count; ++index) {
    if (device == &node().gpus.at(index)) return index;
  }
  return -1;
}

Result check(Device device) {
  if (users == 0) return kUninitialized;
  if (index_of(device) < 0) return kInvalidArgument;
  return is_lost(*device) ? kGpuIsLost : kSuccess;
}

Result copy_text(std::string_view text, char* out, unsigned size) {
  if (out == nullptr) return kInvalidArgument;
  if (text.size() >= size) return kInsufficientSize;
  out[text.copy(out, text.size())] = '\0';
  return kSuccess;
}

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

Result nvmlInit_v2() {
  try {
    if (!node().driver.is_loaded) return kDriverNotLoaded;
    if (node().driver.is_mismatched()) {
      stage_kernel_lines(version_mismatch_records(node()));
      return kDriverMismatch;
    }
    start_watching_load(node());
  } catch (const std::exception&) {
    return kDriverNotLoaded;  // The node's state cannot be opened.
  }
  ++users;
  return kSuccess;
}
NVML_ALIAS(nvmlInit, nvmlInit_v2);
Result nvmlInitWithFlags(unsigned /*flags*/) { return nvmlInit_v2(); }

Result nvmlShutdown() {
  for (int seen = users; seen > 0;) {
    if (users.compare_exchange_weak(seen, seen - 1)) return kSuccess;
  }
  return kUninitialized;
}

const char* nvmlErrorString(int result) {
  switch (result) {
    case kSuccess:
      return "Success";
    case kUninitialized:
      return "Uninitialized";
    case kInvalidArgument:
      return "Invalid Argument";
    case kNotSupported:
      return "Not Supported";
    case kNotFound:
      return "Not Found";
    case kInsufficientSize:
      return "Insufficient Size";
    case kDriverNotLoaded:
      return "Driver Not Loaded";
    case kGpuIsLost:
      return "GPU is lost";
    case kResetRequired:
      return "GPU requires reset";
    case kDriverMismatch:
      return "Driver/library version mismatch";
    case kVersionMismatch:
      return "Argument Version Mismatch";
    default:
      return "Unknown Error";
  }
}

Result nvmlSystemGetDriverVersion(char* text, unsigned size) {
  if (users == 0) return kUninitialized;
  return copy_text(module_release(node()), text, size);
}

Result nvmlSystemGetNVMLVersion(char* text, unsigned size) {
  if (users == 0) return kUninitialized;
  const int cuda = node().driver_cuda_version;
  return copy_text(std::to_string(cuda / 1000) + "." + library_release(node()), text, size);
}

Result nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return answer_for_node(version, &NodeState::driver_cuda_version);
}
NVML_ALIAS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);

Result nvmlDeviceGetCount_v2(unsigned* count) { return answer_for_node(count, &NodeState::count); }
NVML_ALIAS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);

Result nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  if (users == 0) return kUninitialized;
  if (std::cmp_greater_equal(index, node().count)) return kInvalidArgument;
  return open_gpu(static_cast<int>(index), device);
}
NVML_ALIAS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);

Result nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, Device* device) {
  return find_gpu(bus_id, device, [&](int index) { return is_bus_id_of(bus_id, index); });
}
NVML_ALIAS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);

Result nvmlDeviceGetHandleByUUID(const char* uuid, Device* device) {
  return find_gpu(uuid, device, [&](int index) { return uuid_text(index) == uuid; });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu::nvml
