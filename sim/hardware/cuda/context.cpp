#include "sim/hardware/cuda/context.h"

#include <unistd.h>

#include <algorithm>

#include "sim/hardware/kernel_records.h"
#include "sim/kernel_log.h"

namespace rankdrill::vgpu {

Context::Context(int device, int gpu)
    : device_(device),
      gpu_(gpu),
      state_(NodeState::of_this_node().gpus.at(gpu)),
      default_stream_({.device = device}) {
  if (ClockFile* file = ClockFile::of_this_node()) {
    ClockSettings settings = file->settings;
    // A power limit may have been raised by hand, on any node.
    if (NodeState::of_this_node().has_fabric())
      settings.slowest_clock_percent = slowest_gpu_percent();
    modelled_clock_ = std::make_unique<ModelledClock>(settings, state_.condition.speed_percent(),
                                                      file->readings.at(gpu));
  }
}

cudaError_t Context::activate() {
  if (is_active()) return error_;
  if (state_.has_shown(Flaw::kFirmwareHang)) return cudaErrorUnknown;
  const std::lock_guard lock(mutex_);
  if (!is_active()) holding_ = state_.hold();
  return is_active() ? error_.load() : cudaErrorDevicesUnavailable;
}

cudaError_t Context::take_memory(std::size_t bytes) {
  if (const cudaError_t error = activate()) return error;
  return state_.take(*holding_, bytes) ? cudaSuccess : cudaErrorMemoryAllocation;
}

void Context::give_memory_back(std::size_t bytes) {
  std::atomic_ref(holding_.load()->bytes) -= static_cast<std::int64_t>(bytes);
}

Stream& Context::make_stream(bool is_blocking, int priority) {
  const std::lock_guard lock(mutex_);
  blocking_streams_ += is_blocking ? 1 : 0;
  return streams_.emplace_back(Stream::Traits{device_, is_blocking, priority});
}

void Context::destroy_stream(const Stream& stream) {
  stream.synchronize();  // Outside the lock, since it can take for ever.
  const std::lock_guard lock(mutex_);
  blocking_streams_ -= stream.traits().is_blocking ? 1 : 0;
  streams_.remove_if([&](const Stream& each) { return &each == &stream; });
}

Stream& Context::in_order(Stream& stream) {
  if (stream.traits().is_blocking) stream.wait_for(default_stream_.mark());
  if (&stream != &default_stream_ || blocking_streams_ == 0) return stream;
  const std::lock_guard lock(mutex_);
  for (const Stream& each : streams_) {
    if (each.traits().is_blocking) stream.wait_for(each.mark());
  }
  return stream;
}

void Context::synchronize() {
  std::vector<Marker> markers = {default_stream_.mark()};
  {
    const std::lock_guard lock(mutex_);
    for (const Stream& each : streams_) markers.push_back(each.mark());
  }
  std::ranges::for_each(markers, &Marker::wait);
  if (modelled_clock_) modelled_clock_->wait_for_gpu();
}

void Context::fail_assertion() {
  cudaError_t none = cudaSuccess;
  if (!error_.compare_exchange_strong(none, cudaErrorAssert)) return;
  stage_kernel_lines({stopped_channel_record(gpu_)});
}

cudaError_t Context::launch_collective() {
  ++std::atomic_ref(state_.collectives);
  return bear_load();
}

cudaError_t Context::bear_load() {
  const GpuCondition& condition = state_.condition;
  const bool can_show =
      condition.flaw == Flaw::kNvLink ? uses_nvlink_.load() : condition.flaw != Flaw::kNone;
  if (can_show && loads_++ == condition.healthy_collectives) show_flaw();
  return error_;
}

bool Context::spoils_next_product() {
  return state_.has_shown(Flaw::kArithmetic) &&
         ++products_ % state_.condition.products_per_error == 0;
}

void Context::note_network_path(NetworkPath path) {
  network_path_ = path;
  if (!is_path_private_) state_.network_path = path;
}

void Context::show_flaw() {
  ++std::atomic_ref(state_.times_shown);
  stage_kernel_lines(flaw_records(gpu_, state_.condition));
  const Flaw flaw = state_.condition.flaw;
  if (flaw == Flaw::kMemoryCell) error_ = cudaErrorECCUncorrectable;
  if (flaw == Flaw::kBusLink) error_ = cudaErrorLaunchFailure;
  if (flaw == Flaw::kNvLink) error_ = cudaErrorNvlinkUncorrectable;
  // The call into the driver never returns.
  while (flaw == Flaw::kFirmwareHang) pause();
}

double Context::paced_ms(double healthy_ms) {
  const std::lock_guard lock(mutex_);
  return pace_.modelled_ms(healthy_ms);
}

}  // namespace rankdrill::vgpu
