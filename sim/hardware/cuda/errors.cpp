#include "sim/hardware/cuda/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

namespace rankdrill::vgpu {
namespace {

struct Wording {
  int error;
  const char* name;
  const char* text;
};

#define WORDING(error, text) \
  Wording { error, #error, text }
constexpr std::array kWordings = {
    WORDING(cudaSuccess, "no error"),
    WORDING(cudaErrorInvalidValue, "invalid argument"),
    WORDING(cudaErrorMemoryAllocation, "out of memory"),
    WORDING(cudaErrorInitializationError, "initialization error"),
    WORDING(cudaErrorInsufficientDriver,
            "CUDA driver version is insufficient for CUDA runtime version"),
    WORDING(cudaErrorDevicesUnavailable, "CUDA-capable device(s) is/are busy or unavailable"),
    WORDING(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    WORDING(cudaErrorInvalidDevice, "invalid device ordinal"),
    WORDING(cudaErrorECCUncorrectable, "uncorrectable ECC error encountered"),
    WORDING(cudaErrorPeerAccessUnsupported,
            "peer access is not supported between these two devices"),
    WORDING(cudaErrorNvlinkUncorrectable,
            "uncorrectable NVLink error detected during the execution"),
    WORDING(cudaErrorMapBufferObjectFailed, "mapping of buffer object failed"),
    WORDING(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    WORDING(cudaErrorNotReady, "device not ready"),
    WORDING(cudaErrorAssert, "device-side assert triggered"),
    WORDING(cudaErrorHostMemoryAlreadyRegistered,
            "part or all of the requested memory range is already mapped"),
    WORDING(cudaErrorHostMemoryNotRegistered,
            "pointer does not correspond to a registered memory region"),
    WORDING(cudaErrorLaunchFailure, "unspecified launch failure"),
    WORDING(cudaErrorNotSupported, "operation not supported"),
    WORDING(cudaErrorSystemNotReady, "system not yet initialized"),
    WORDING(cudaErrorSystemDriverMismatch,
            "system has unsupported display driver / cuda driver combination"),
    WORDING(cudaErrorUnknown, "unknown error"),
};
#undef WORDING

Wording wording_of(int error) {
  const auto* found = std::ranges::find(kWordings, error, &Wording::error);
  return found != kWordings.end() ? *found : kWordings.back();
}

constinit thread_local cudaError_t latest_error = cudaSuccess;
constinit thread_local bool is_refusal_overlooked = false;

}  // namespace

const char* error_name(int error) { return wording_of(error).name; }

const char* error_text(int error) { return wording_of(error).text; }

cudaError_t noted(cudaError_t error) {
  if (error != cudaSuccess && error != cudaErrorNotReady) latest_error = error;
  return error;
}

cudaError_t last_error() { return is_refusal_overlooked ? cudaErrorNotSupported : latest_error; }

void clear_last_error() {
  latest_error = cudaSuccess;
  is_refusal_overlooked = false;
}

void say(std::string_view text) {
  std::fputs(fmt::format("rankdrill's virtual GPU: {}\n", text).c_str(), stderr);
}

cudaError_t refuse(std::string_view what, std::string_view way_round) {
  say(fmt::format("{} cannot run here. {}", what, way_round));
  return noted(cudaErrorNotSupported);
}

cudaError_t refuse_call(const char* name) {
  return refuse(name, "Turn off the feature that calls it, or use real GPUs.");
}

cudaError_t refuse_kernel(std::string_view kernel) {
  if (std::exchange(is_refusal_overlooked, true)) return cudaErrorNotSupported;
  return refuse(
      kernel,
      "Choose an implementation in PyTorch's own operators or in Triton, or use real GPUs.");
}

cudaError_t overlooked_refusal() {
  return is_refusal_overlooked ? cudaErrorNotSupported : cudaSuccess;
}

}  // namespace rankdrill::vgpu
