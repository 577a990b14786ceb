#include "sim/hardware/verbs/objects.h"

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "sim/hardware/fabric/port_changes.h"

namespace rankdrill::vgpu::verbs {
namespace {

constinit std::atomic<std::size_t> locked_bytes = 0;

}  // namespace

// The pipe does not block, so a user who takes no events only loses them.
void OpenDevice::raise(ibv_async_event event) const {
  [[maybe_unused]] const ssize_t written = write(events.write.get(), &event, sizeof event);
}

void OpenDevice::report_changes() {
  if (has_failed) return;
  announce_if_changed(port);
  const Adapter& adapter = port.adapter();
  has_failed = adapter.condition.has_failed;
  if (has_failed) return raise({.element = {}, .event_type = IBV_EVENT_DEVICE_FATAL});
  for (; announcements_seen != adapter.announcements; ++announcements_seen) {
    was_active = !was_active;
    raise({.element = {.port_num = 1},
           .event_type = was_active ? IBV_EVENT_PORT_ACTIVE : IBV_EVENT_PORT_ERR});
  }
}

// Without root the hard limit cannot be raised, and it is usually too low for NCCL. So a soft limit
// that equals it stands for "unlimited".
LockedMemory::LockedMemory(std::size_t bytes) {
  const std::size_t page = getpagesize();
  bytes_ = (bytes + page - 1) / page * page;
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  const std::size_t locked = locked_bytes += bytes_;
  if (locked <= limit.rlim_cur || limit.rlim_cur == limit.rlim_max) return;
  locked_bytes -= bytes_;
  throw std::system_error(ENOMEM, std::generic_category());
}

LockedMemory::~LockedMemory() { locked_bytes -= bytes_; }

}  // namespace rankdrill::vgpu::verbs
