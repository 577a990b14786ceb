// The runtime's calls on streams and events.
#include "sim/hardware/cuda/devices.h"

namespace rankdrill::vgpu {
namespace {

constexpr int kGreatestPriority = -5;

Event& event_of(cudaEvent_t handle) { return *reinterpret_cast<Event*>(handle); }

template <class Body>
cudaError_t on_event(cudaEvent_t handle, const Body& body) {
  if (handle == nullptr) return noted(cudaErrorInvalidResourceHandle);
  return on_device(event_of(handle).device(), [&](const Context& context) {
    const cudaError_t result =
        context.error() == cudaSuccess ? body(event_of(handle)) : cudaSuccess;
    return context.error() == cudaSuccess ? result : context.error();
  });
}

cudaError_t readiness(const Marker& marker) {
  return marker.reached() ? cudaSuccess : cudaErrorNotReady;
}

// Only a timed event, which is the program's own: libraries use the others to order their streams.
ModelledClock* modelled_clock_for(const Event& event) {
  return event.is_timed() ? context_of(event.device()).modelled_clock() : nullptr;
}

std::optional<Clock::time_point> modelled_time_for(const Event& event) {
  ModelledClock* clock = modelled_clock_for(event);
  if (clock == nullptr) return std::nullopt;
  const std::chrono::duration<double, std::milli> time(clock->record_event(Clock::now()));
  return Clock::time_point(std::chrono::round<Clock::duration>(time));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = kGreatestPriority;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* out, unsigned flags, int priority) {
  return on_current_device([&](Context& context) {
    if (const cudaError_t error = context.error()) return error;
    Stream& stream = context.make_stream((flags & cudaStreamNonBlocking) == 0,
                                         std::clamp(priority, kGreatestPriority, 0));
    return answer(out, reinterpret_cast<cudaStream_t>(&stream));
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* out, unsigned flags) {
  return cudaStreamCreateWithPriority(out, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* out) { return cudaStreamCreateWithFlags(out, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return on_stream(handle, [](const Stream& stream) {
    context_of(stream.traits().device).destroy_stream(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, std::uintptr_t* id) {
  return on_stream(handle, [&](const Stream& stream) {
    return answer(id, reinterpret_cast<std::uintptr_t>(&stream));
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return on_stream(
      handle, [&](const Stream& stream) { return answer(priority, stream.traits().priority); });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return on_stream(handle, [](const Stream& stream) { return readiness(stream.mark()); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) { return on_stream(handle, finish); }

cudaError_t cudaDeviceSynchronize() {
  return on_current_device([](Context& context) {
    if (context.error() == cudaSuccess) context.synchronize();
    return context.error() == cudaSuccess ? overlooked_refusal() : context.error();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
  if (event == nullptr) return noted(cudaErrorInvalidResourceHandle);
  return on_stream(handle, [&](Stream& stream) {
    stream.wait_for(event_of(event).latest());
    return cudaSuccess;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void* data) {
  return on_stream(handle, [&](Stream& stream) {
    stream.enqueue([=] { function(data); });
    return cudaSuccess;
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle,
                                  void (*function)(cudaStream_t, cudaError_t, void*), void* data,
                                  unsigned /*flags*/) {
  return on_stream(handle, [&](Stream& stream) {
    const Context* context = &context_of(stream.traits().device);
    stream.enqueue([=] { function(handle, context->error(), data); });
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* out, unsigned flags) {
  return on_current_device([&](const Context& context) {
    if (const cudaError_t error = context.error()) return error;
    *out = reinterpret_cast<cudaEvent_t>(
        new Event(context.device(), (flags & cudaEventDisableTiming) == 0));
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* out) { return cudaEventCreateWithFlags(out, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete reinterpret_cast<Event*>(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  if (event == nullptr) return noted(cudaErrorInvalidResourceHandle);
  return on_stream(handle, [&](Stream& stream) {
    event_of(event).record(stream, modelled_time_for(event_of(event)));
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return on_event(handle, [](const Event& event) { return readiness(event.latest()); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return on_event(handle, [](const Event& event) {
    event.latest().wait();
    if (ModelledClock* clock = modelled_clock_for(event)) clock->wait_for_gpu();
    return cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (start == nullptr) return noted(cudaErrorInvalidResourceHandle);
  return on_event(end, [&](const Event& last) {
    const Event& first = event_of(start);
    if (!first.latest().reached() || !last.latest().reached()) return cudaErrorNotReady;
    const auto began = first.time();
    const auto ended = last.time();
    if (!began || !ended) return cudaErrorInvalidResourceHandle;
    return answer(milliseconds, std::chrono::duration<float, std::milli>(*ended - *began).count());
  });
}

// CUDA 12.8's name for it.
cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

// A graph would replay kernels, and here operators are not kernels. So no stream ever captures.
cudaError_t cudaStreamBeginCapture() {
  return refuse("a CUDA graph", "Turn CUDA graphs off, or use real GPUs.");
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  return answer(status, cudaStreamCaptureStatusNone);
}

// Their further results are given only during a capture.
[[gnu::alias("cudaStreamIsCapturing")]] decltype(cudaStreamIsCapturing) cudaStreamGetCaptureInfo;
[[gnu::alias("cudaStreamIsCapturing")]] decltype(cudaStreamIsCapturing) cudaStreamGetCaptureInfo_v2;
[[gnu::alias("cudaStreamIsCapturing")]] decltype(cudaStreamIsCapturing) cudaStreamGetCaptureInfo_v3;

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  constinit thread_local cudaStreamCaptureMode own = cudaStreamCaptureModeGlobal;
  std::swap(own, *mode);
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu
