// A loader caches what it reads and never evicts. The memory is really taken and SIGKILL really
// sent, but by the launcher, since a sandbox has no memory controller. The kernel's record is
// staged.
#include <fmt/format.h>

#include <memory>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string host_oom_kill(World& world, const Arguments& arguments) {
  const int rank = arguments.rank(world);
  const int mib = arguments.integer("mib_per_step", 1, 256);
  world.patches.push_back({rank, {.name = "host-oom-kill", .amount = mib}, mib});
  if (world.job_offers(Capability::kPyTorch)) {
    return fmt::format(
        "Rank {} was given the callback ReadAhead, which keeps {} MiB of host memory at every "
        "step.",
        rank, mib);
  }
  return fmt::format("The loader of rank {} was made to keep {} MiB of host memory at every step.",
                     rank, mib);
}

Hook host_oom_kill_hook(const HookRequest& request) {
  const auto cache = std::make_shared<Strings>();
  return [cache, bytes = std::size_t{1024} * 1024 * request.amount](const HookPoint& point) {
    if (point.kind == HookPoint::kStepBegins) cache->emplace_back(bytes, '-');
  };
}

}  // namespace rankdrill::faults
