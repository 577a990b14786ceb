// Rank 0 evaluates the model by itself, at the pace of a scoring service, while the others wait in
// the next collective. Nothing is stuck. The passes and the waits are real; nothing is staged.
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/clock.h"
#include "faults/mechanism.h"
#include "sim/log.h"
#include "sim/recorder.h"

namespace rankdrill::faults {
namespace {

constexpr int kEvaluationRounds = 12;

}  // namespace

std::string timeout_too_short(World& world, const Arguments& arguments) {
  require_ddp(world, "step");
  const int step = arguments.step(world);
  const int duration_ms = arguments.integer("duration_ms", 1, 60'000);
  // The PyTorch job scores one held-out sample in each round.
  if (world.job_offers(Capability::kPyTorch))
    world.settings.eval_samples = std::max(world.settings.eval_samples, kEvaluationRounds);
  world.patches.push_back(
      {0, {.name = "timeout-too-short", .step = step, .duration_ms = duration_ms}});
  return fmt::format(
      "Rank 0 was given an evaluation of {} ms after step {}. The collective timeout is {} ms.",
      duration_ms, step, world.settings.collective_timeout_ms);
}

Hook timeout_too_short_hook(const HookRequest& request) {
  return [request](const HookPoint& point) {
    if (point.kind != HookPoint::kStepEnded || point.step != request.step) return;
    for (int round = 1; round <= kEvaluationRounds; ++round) {
      const recorder::Frame frame(
          fmt::format("evaluating, round {} of {}", round, kEvaluationRounds));
      const double loss = point.evaluate();
      std::this_thread::sleep_for(Milliseconds(request.duration_ms / kEvaluationRounds));
      log::info("eval", "round {} of {} scored: loss {:#.4g}", round, kEvaluationRounds, loss);
    }
  };
}

}  // namespace rankdrill::faults
