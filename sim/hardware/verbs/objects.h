// What stands behind the structures that verbs hands to its users. Each begins as the public one
// does, so a user's pointer is cast to it.
#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "base/files.h"
#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::vgpu::verbs {

struct Device : ibv_device {
  std::array<void*, 16> provider{};  // The real libmlx5 looks past the public structure.
  int index = 0;
};

struct OpenDevice : verbs_context {
  static OpenDevice& of(ibv_context* context) {
    return *static_cast<OpenDevice*>(verbs_get_ctx(context));
  }

  void raise(ibv_async_event event) const;
  // Raises an event for each change to the adapter since the last call.
  void report_changes();

  Port port;
  Pipe events = make_pipe();
  std::uint32_t announcements_seen = 0;
  bool was_active = false, has_failed = false;
};

// Counts against RLIMIT_MEMLOCK for as long as it lives, as the kernel counts what an adapter can
// reach. No page is really locked.
class LockedMemory {
 public:
  // Throws std::system_error, with ENOMEM.
  explicit LockedMemory(std::size_t bytes);
  ~LockedMemory();
  LockedMemory(const LockedMemory&) = delete;
  LockedMemory& operator=(const LockedMemory&) = delete;

 private:
  std::size_t bytes_;
};

struct Region : ibv_mr {
  std::uint64_t first_address;  // As peers name it.
  unsigned access;
  LockedMemory locked;
};

struct CompletionQueue : ibv_cq {
  LockedMemory locked;
  std::deque<ibv_wc> done;
};

// For a call that gives a new object, or else null and errno.
template <class Make>
auto made_or_null(const Make& make) -> decltype(make()) {
  try {
    return make();
  } catch (const std::system_error& error) {
    errno = error.code().value();
    return nullptr;
  }
}

}  // namespace rankdrill::vgpu::verbs
