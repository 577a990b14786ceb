// CUDA's streams and events, on threads.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/clock.h"

namespace rankdrill::vgpu {

// A point in a stream's work. It stays valid after the stream is gone.
class Marker {
 public:
  Marker() = default;  // Already reached.
  bool reached() const;
  void wait() const;

 private:
  friend class Stream;
  struct Progress {
    std::mutex mutex;
    std::condition_variable changed;
    std::uint64_t finished = 0;
  };
  Marker(std::shared_ptr<Progress> progress, std::uint64_t target)
      : progress_(std::move(progress)), target_(target) {}

  std::shared_ptr<Progress> progress_;
  std::uint64_t target_ = 0;
};

// Runs tasks in order on a thread of its own, which starts with the first task.
class Stream {
 public:
  struct Traits {
    int device = 0;
    bool is_blocking = false;  // Whether it keeps in order with its device's default stream.
    int priority = 0;          // Only reported.
  };

  Stream() = default;
  explicit Stream(Traits traits) : traits_(traits) {}
  ~Stream();  // Finishes the queued work.
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  const Traits& traits() const { return traits_; }
  void enqueue(std::function<void()> task);
  // The point after everything queued so far.
  Marker mark() const;
  // Holds back later tasks until `marker` is reached.
  void wait_for(const Marker& marker);
  void synchronize() const { mark().wait(); }

 private:
  void work();

  Traits traits_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> tasks_;
  std::uint64_t enqueued_ = 0;
  bool closing_ = false;
  std::shared_ptr<Marker::Progress> progress_ = std::make_shared<Marker::Progress>();
  std::thread worker_;
};

// NCCL records one event again and again. A wait binds to the record that is latest at that moment.
class Event {
 public:
  explicit Event(int device = 0, bool is_timed = false) : device_(device), is_timed_(is_timed) {}

  int device() const { return device_; }
  bool is_timed() const { return is_timed_; }
  // A timed event takes the time at which it is reached, unless it is given a modelled one.
  void record(Stream& stream, std::optional<Clock::time_point> modelled_time = std::nullopt);
  Marker latest() const;
  // When the latest record was reached, which it must have been. Nothing if it has no time.
  std::optional<Clock::time_point> time() const;

 private:
  int device_;
  bool is_timed_;
  mutable std::mutex mutex_;
  Marker latest_;
  std::shared_ptr<const Clock::time_point> time_;
};

}  // namespace rankdrill::vgpu
