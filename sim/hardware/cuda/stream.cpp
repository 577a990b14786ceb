#include "sim/hardware/cuda/stream.h"

#include <chrono>

namespace rankdrill::vgpu {
namespace {

// A wait with no time at all needs GCC 12's libstdc++, which is newer than many clusters have.
constexpr auto kNever = std::chrono::steady_clock::time_point::max();

}  // namespace

bool Marker::reached() const {
  if (!progress_) return true;
  const std::lock_guard lock(progress_->mutex);
  return progress_->finished >= target_;
}

void Marker::wait() const {
  if (!progress_) return;
  std::unique_lock lock(progress_->mutex);
  progress_->changed.wait_until(lock, kNever, [&] { return progress_->finished >= target_; });
}

Stream::~Stream() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_one();
  if (worker_.joinable()) worker_.join();
}

void Stream::enqueue(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  ++enqueued_;
  if (!worker_.joinable()) worker_ = std::thread([this] { work(); });
  wake_.notify_one();
}

Marker Stream::mark() const {
  const std::lock_guard lock(mutex_);
  return {progress_, enqueued_};
}

void Stream::wait_for(const Marker& marker) {
  if (!marker.reached()) enqueue([marker] { marker.wait(); });
}

void Stream::work() {
  while (true) {
    std::function<void()> task;
    {
      std::unique_lock lock(mutex_);
      wake_.wait_until(lock, kNever, [&] { return closing_ || !tasks_.empty(); });
      if (tasks_.empty()) return;
      task = std::move(tasks_.front());
      tasks_.pop_front();
    }
    task();
    const std::lock_guard lock(progress_->mutex);
    ++progress_->finished;
    progress_->changed.notify_all();
  }
}

void Event::record(Stream& stream, std::optional<Clock::time_point> modelled_time) {
  std::shared_ptr<Clock::time_point> time;
  if (is_timed_) {
    time = std::make_shared<Clock::time_point>(modelled_time.value_or(Clock::now()));
    if (!modelled_time && !stream.mark().reached())
      stream.enqueue([time] { *time = Clock::now(); });
  }
  Marker marker = stream.mark();
  const std::lock_guard lock(mutex_);
  latest_ = std::move(marker);
  time_ = std::move(time);
}

std::optional<Clock::time_point> Event::time() const {
  const std::lock_guard lock(mutex_);
  return time_ ? std::optional(*time_) : std::nullopt;
}

Marker Event::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

}  // namespace rankdrill::vgpu
