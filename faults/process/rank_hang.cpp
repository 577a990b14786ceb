// A rank waits for a lock that will never be released, or a debugger or a profiler leaves the
// process stopped. The deadlock and the stop are real; nothing is staged.
#include <fmt/format.h>

#include <csignal>
#include <latch>
#include <mutex>
#include <thread>

#include "faults/mechanism.h"
#include "sim/recorder.h"

namespace rankdrill::faults {
namespace {

void flush_metrics_against_their_writer() {
  std::mutex queue;
  std::mutex file;
  std::latch each_holds_one(2);
  const auto take = [&](std::mutex& first, std::mutex& second) {
    const std::lock_guard held(first);
    each_holds_one.arrive_and_wait();
    const std::lock_guard wanted(second);
  };
  const std::jthread writer([&] { take(file, queue); });
  const recorder::Frame callback("the logging callback");
  const recorder::Frame waiting("taking the lock of the metrics file");
  take(queue, file);
}

}  // namespace

std::string rank_hang(World& world, const Arguments& arguments) {
  const int rank = arguments.rank(world);
  const int step = arguments.step(world);
  const auto how = static_cast<int>(arguments.choice("how", {"deadlock", "stopped"}));
  if (!world.job_offers(Capability::kHooks) && how == 1) {
    world.signals.push_back({rank, SIGSTOP});
    return fmt::format("Rank {} was sent SIGSTOP while the job ran.", rank);
  }
  if (world.job_offers(Capability::kPyTorch)) {
    world.patches.push_back(
        {rank, {.name = how == 0 ? "rank-hang" : "rank-hang-stopped", .step = step}});
    return fmt::format("Rank {} was given a callback that {} in step {}.", rank,
                       how == 0 ? "takes one lock twice" : "raises SIGSTOP", step);
  }
  world.patches.push_back({rank, {.name = "rank-hang", .step = step, .amount = how}});
  return fmt::format("Rank {} was made to {} in step {}.", rank,
                     how == 0 ? "deadlock with a thread of its own" : "get SIGSTOP", step);
}

Hook rank_hang_hook(const HookRequest& request) {
  return [request](const HookPoint& point) {
    if (point.kind != HookPoint::kBeforeGradientSum || point.step != request.step) return;
    if (request.amount == 0) {
      flush_metrics_against_their_writer();
    } else {
      std::raise(SIGSTOP);
    }
  };
}

}  // namespace rankdrill::faults
