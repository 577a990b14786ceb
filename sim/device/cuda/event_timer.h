// Times a range of work, and each operation in it, with CUDA events, and shows it to Nsight
// Systems.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <vector>

#include "sim/device/timing.h"

namespace rankdrill {

// Throws std::runtime_error unless the call succeeded.
void check(cudaError_t error, const char* call);

class EventTimer {
 public:
  void begin(const char* name, cudaStream_t stream);
  RangeTiming end();

  // Runs `enqueue`, between two events if a range is open.
  template <class Enqueue>
  void time(const char* name, Enqueue enqueue) {
    if (used_ == 0) return enqueue();
    record();
    enqueue();
    record();
    names_.push_back(name);
  }

 private:
  void record();
  double ms_until(std::size_t event) const;

  cudaStream_t stream_ = nullptr;
  // The start of the range, two for each operation, and the end. They are reused.
  std::vector<std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>> events_;
  std::size_t used_ = 0;
  std::vector<const char*> names_;
};

}  // namespace rankdrill
