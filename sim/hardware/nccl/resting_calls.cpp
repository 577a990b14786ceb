#include "sim/hardware/nccl/resting_calls.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <utility>

#include "sim/hardware/nccl/idle.h"

namespace rankdrill::vgpu {
namespace {

using namespace std::chrono_literals;

// One of NCCL's threads, and the sockets that it has found idle since its last rest.
class Poller {
 public:
  void note_busy() {
    backoff_ = {};
    count_ = repeats_ = 0;
    was_busy_ = true;
  }

  void note_idle(std::span<const pollfd> sockets) {
    const std::size_t known = count_;
    for (const pollfd& socket : sockets) watch(socket);
    // A thread that serves several sockets must get round them all before it counts as idle.
    if (count_ > known || ++repeats_ < kRepeatsBeforeRest) return;
    // One that never yields waits for nothing else, and so need not look often.
    if (is_proxy_) return rest();
    const int saved = errno;
    backoff_.rest(take_sockets(), known > 0 ? 4ms : 0ms);
    errno = saved;
  }

  // A proxy yields after each pass over its work. Its last pass may have moved data and then found
  // more to do, so it sleeps only after one that moved nothing.
  void yield() {
    is_proxy_ = true;
    if (std::exchange(was_busy_, false)) return wake_kernels();
    rest();
  }

  void pause() { backoff_.rest({}, 0ms); }

 private:
  static constexpr std::size_t kRepeatsBeforeRest = 7;

  void watch(const pollfd& socket) {
    const auto is_same = [&](const pollfd& other) {
      return other.fd == socket.fd && other.events == socket.events;
    };
    if (socket.fd < 0 || count_ == idle_.size()) return;
    if (std::ranges::none_of(std::span(idle_).first(count_), is_same)) idle_.at(count_++) = socket;
  }

  std::span<pollfd> take_sockets() {
    repeats_ = 0;
    return std::span(idle_).first(std::exchange(count_, 0));
  }

  void rest() {
    const int saved = errno;
    backoff_.rest_as_proxy(take_sockets(), 0ms);
    errno = saved;
  }

  Backoff backoff_;
  std::array<pollfd, 64> idle_{};  // Any more are looked at when a rest runs out.
  std::size_t count_ = 0;
  std::size_t repeats_ = 0;
  bool was_busy_ = false;
  bool is_proxy_ = false;
};

constinit thread_local Poller poller;

ssize_t note_result(int fd, short events, ssize_t result) {
  if (result < 0 && errno == EAGAIN) {
    poller.note_idle(std::array{pollfd{.fd = fd, .events = events, .revents = 0}});
  } else {
    poller.note_busy();
  }
  return result;
}

constinit std::atomic<int> hurries = 0;

// NCCL's service threads poll for this long between looks at whether they are to stop.
constexpr int kServicePollMs = 500;

int poll_unless_hurried(pollfd* fds, nfds_t count) {
  constexpr int kSliceMs = 125;
  for (int left_ms = kServicePollMs - kSliceMs;; left_ms -= kSliceMs) {
    const int ready = poll(fds, count, kSliceMs);
    if (ready != 0 || left_ms == 0 || hurries > 0) return ready;
  }
}

}  // namespace

int resting_yield() {
  poller.yield();
  return 0;
}

ssize_t resting_recv(int fd, void* data, size_t size, int flags) {
  return note_result(fd, POLLIN, recv(fd, data, size, flags));
}

ssize_t resting_send(int fd, const void* data, size_t size, int flags) {
  return note_result(fd, POLLOUT, send(fd, data, size, flags));
}

int resting_accept(int fd, sockaddr* address, socklen_t* size) {
  return static_cast<int>(note_result(fd, POLLIN, accept(fd, address, size)));
}

int resting_poll(pollfd* fds, nfds_t count, int timeout_ms) {
  // NCCL waits for a connection a millisecond at a time, which is spinning too.
  if (timeout_ms == 1) timeout_ms = 0;
  const int ready =
      timeout_ms == kServicePollMs ? poll_unless_hurried(fds, count) : poll(fds, count, timeout_ms);
  if (ready == 0 && timeout_ms == 0) {
    poller.note_idle({fds, count});
  } else {
    poller.note_busy();
  }
  return ready;
}

int resting_usleep(useconds_t microseconds) {
  if (microseconds != 1) return usleep(microseconds);
  poller.pause();
  return 0;
}

int resting_nanosleep(const timespec* time, timespec* left) {
  if (time->tv_sec != 0 || time->tv_nsec != 1000) return nanosleep(time, left);
  poller.pause();
  return 0;
}

void note_work() { poller.note_busy(); }

FastPolling::FastPolling() { ++hurries; }

FastPolling::~FastPolling() { --hurries; }

}  // namespace rankdrill::vgpu
