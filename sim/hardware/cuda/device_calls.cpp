// The runtime's calls that find, choose and describe devices, and that report errors.
#include "sim/hardware/cuda/devices.h"
#include "sim/hardware/cuda/properties.h"
#include "sim/hardware/loader.h"

namespace rankdrill::vgpu {
namespace {

cudaError_t get_properties(std::byte* out, int device, int cuda_major) {
  return on_device(device, [&](const Context& context) {
    write_properties(context, cuda_major, out);
    return cudaSuccess;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  adopt_loaded_libraries();
  const cudaError_t error = noted(start_cuda());
  *count = error == cudaSuccess ? visible_devices() : 0;
  return error;
}

cudaError_t cudaGetDevice(int* device) {
  return on_current_device(
      [&](const Context& context) { return answer(device, context.device()); });
}

cudaError_t cudaSetDevice(int device) {
  return on_device(device, [&](const Context& context) {
    if (!context.is_active()) adopt_loaded_libraries();
    return answer(&current_device(), device);
  });
}

// CUDA 13's name, and then CUDA 12's.
cudaError_t cudaGetDeviceProperties(std::byte* out, int device) {
  return get_properties(out, device, 13);
}

cudaError_t cudaGetDeviceProperties_v2(std::byte* out, int device) {
  return get_properties(out, device, 12);
}

cudaError_t cudaDeviceGetAttribute(int* value, int attribute, int device) {
  return on_device(device, [&](const Context& context) {
    return answer(value, attribute_of(context, attribute));
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return on_device(device, [&](const Context& context) {
    write_bus_id(text, size, context.gpu());
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  const auto exists = [](const Context& /*context*/) { return cudaSuccess; };
  if (const cudaError_t error = on_device(peer, exists)) return error;
  const bool is_joined = device != peer && NodeState::of_this_node().has_nvlink();
  return on_device(device, [&](const Context& /*own*/) { return answer(can, is_joined ? 1 : 0); });
}

cudaError_t cudaDeviceEnablePeerAccess() {
  return on_current_device([](Context& context) {
    if (!NodeState::of_this_node().has_nvlink()) return cudaErrorPeerAccessUnsupported;
    context.note_nvlink_use();
    return cudaSuccess;
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return answer(version, NodeState::of_this_node().driver_cuda_version);
}

cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, runtime_version()); }

// As with no profiler attached.
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaError_t cudaPeekAtLastError() {
  if (const cudaError_t error = last_error()) return error;
  return on_current_device([](const Context& context) { return context.error(); });
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  clear_last_error();
  return error;
}

const char* cudaGetErrorName(int error) { return error_name(error); }
const char* cudaGetErrorString(int error) { return error_text(error); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu
