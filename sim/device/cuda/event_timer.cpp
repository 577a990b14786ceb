#include "sim/device/cuda/event_timer.h"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <stdexcept>

namespace rankdrill {

void check(cudaError_t error, const char* call) {
  if (error != cudaSuccess) {
    throw std::runtime_error(fmt::format("{} failed: {}", call, cudaGetErrorString(error)));
  }
}

void EventTimer::begin(const char* name, cudaStream_t stream) {
  stream_ = stream;
  nvtxRangePushA(name);
  record();
}

RangeTiming EventTimer::end() {
  record();
  check(cudaEventSynchronize(events_[used_ - 1].get()), "cudaEventSynchronize");
  nvtxRangePop();
  RangeTiming timing{ms_until(used_ - 1), {}};
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const double start = ms_until(2 * i + 1);
    timing.operations.push_back({names_[i], start, ms_until(2 * i + 2) - start});
  }
  used_ = 0;
  names_.clear();
  return timing;
}

void EventTimer::record() {
  if (used_ == events_.size()) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "cudaEventCreate");
    events_.emplace_back(event, cudaEventDestroy);
  }
  check(cudaEventRecord(events_[used_++].get(), stream_), "cudaEventRecord");
}

double EventTimer::ms_until(std::size_t event) const {
  float ms = 0;
  check(cudaEventElapsedTime(&ms, events_[0].get(), events_[event].get()), "cudaEventElapsedTime");
  return ms;
}

}  // namespace rankdrill
