// A native decoder keeps a pointer into a mapping after closing it. The access is real, and so is
// the signal; nothing is staged.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <csignal>

#include "faults/mechanism.h"
#include "sim/recorder.h"

namespace rankdrill::faults {

std::string rank_segfault(World& world, const Arguments& arguments) {
  const int rank = arguments.rank(world);
  const int step = arguments.step(world);
  if (!world.job_offers(Capability::kHooks)) {
    world.signals.push_back({rank, SIGSEGV});
    return fmt::format(
        "Rank {} was sent SIGSEGV while the job ran, as a native crash would raise it.", rank);
  }
  world.patches.push_back({rank, {.name = "rank-segfault", .step = step}});
  return fmt::format("Rank {} was given a {} that reads a closed mapping in step {}.", rank,
                     world.job_offers(Capability::kPyTorch) ? "callback" : "decoder", step);
}

Hook rank_segfault_hook(const HookRequest& request) {
  return [step = request.step](const HookPoint& point) {
    if (point.kind != HookPoint::kStepBegins || point.step != step) return;
    const recorder::Frame frame("the native sample decoder");
    prctl(PR_SET_DUMPABLE, 0);      // Or the host's crash reporter would collect a core.
    std::signal(SIGSEGV, SIG_DFL);  // Or a sanitizer would report it.
    // Access is taken away and the address kept, so that no other thread can map it meanwhile.
    void* page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    [[maybe_unused]] const char byte = *static_cast<volatile char*>(page);
  };
}

}  // namespace rankdrill::faults
