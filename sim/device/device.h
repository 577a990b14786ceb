// The one interface between the job and a GPU, real or virtual.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/files.h"
#include "sim/device/kernels.h"
#include "sim/device/nccl_api.h"
#include "sim/device/timing.h"

namespace rankdrill {

// C = alpha * op(A) * op(B) + beta * C for `batches` packed matrices, column-major as in BLAS.
// op(A) is m x k and op(B) is k x n. The job uses it through matmul.h.
struct Gemm {
  bool transpose_a, transpose_b;
  int m, n, k, batches;
  float alpha, beta;
  View a, b, c;  // A and B have one precision. C has that too, or is fp32.

  const char* name() const {
    return a.precision == Precision::kFp32 ? "matmul fp32" : "matmul 16-bit";
  }

  int leading_a() const { return transpose_a ? k : m; }
  int leading_b() const { return transpose_b ? n : k; }
};

// Work is queued on one stream and runs later, in order. Errors throw std::runtime_error.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() const = 0;

  // Null when the GPU has no room. The job allocates through DeviceMemory.
  virtual void* allocate(std::size_t bytes) = 0;
  // Waits for queued work first.
  virtual void release(void* memory) noexcept = 0;

  // Copies in either direction, after the queued work, and returns when it is done.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void launch(const kernels::Kernel& kernel) = 0;
  virtual void gemm(const Gemm& product) = 0;
  virtual void synchronize() = 0;

  // Times the work queued between these two, and names it for profilers. Ending waits for it.
  virtual void begin_range(const char* name) = 0;
  virtual RangeTiming end_range() = 0;
  virtual bool times_are_modelled() const = 0;
  // Where they are: the time of the collective that has just run, given that on a healthy fabric.
  virtual double collective_ms(double healthy_ms) { return healthy_ms; }

  // The stream on which NCCL is to queue collectives.
  virtual cudaStream_t stream() = 0;

  // Loads a libnccl for this device, once in a process. Throws CannotRun if it will not work.
  virtual NcclApi load_nccl(const fs::path& library) = 0;
};

// A program links either virtual/ or cuda/, and that one defines these. All throw CannotRun.
int device_count();
// The version of a libnccl that this device can use. It leaves real GPUs alone: no context is
// made.
std::string probe_nccl(const fs::path& library);
// A real GPU has no use for `launch_overhead_us`.
std::unique_ptr<Device> open_device(int ordinal, double launch_overhead_us = 0);

}  // namespace rankdrill
