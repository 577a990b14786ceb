// A callback keeps a tensor from every step, for a report that it never writes. The memory is
// really allocated; nothing is staged.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "faults/mechanism.h"
#include "sim/device/memory.h"

namespace rankdrill::faults {
namespace {

// The PyTorch job keeps a loss with its graph, over as many samples as take about this much.
std::string keep_graphs(World& world, int rank, int kib) {
  const Settings& job = world.settings;
  require_ddp(world, "rank");
  // What autograd saves for one token, in multiples of the model's width.
  constexpr int kSavedByABlock = 16;
  constexpr int kSavedByTheHead = 4;
  const double sample_kib = sizeof(float) / 1024.0 * job.sequence_length * job.width *
                            (kSavedByABlock * job.layers + kSavedByTheHead);
  const int samples = std::max(1, static_cast<int>(kib / sample_kib));
  world.patches.push_back({rank, {.name = "gpu-memory-leak", .amount = samples}});
  return fmt::format(
      "Rank {} was given the callback ProbeLoss, which keeps a loss on {} samples at every step, "
      "with its graph.",
      rank, samples);
}

}  // namespace

std::string gpu_memory_leak(World& world, const Arguments& arguments) {
  const int rank = arguments.rank(world);
  const int kib = arguments.integer("kib_per_step", 1, 1 << 20);
  if (world.job_offers(Capability::kPyTorch)) return keep_graphs(world, rank, kib);
  world.patches.push_back({rank, {.name = "gpu-memory-leak", .amount = kib}});
  return fmt::format("Rank {} was given a callback that keeps {} KiB on its GPU at every step.",
                     rank, kib);
}

Hook gpu_memory_leak_hook(const HookRequest& request) {
  const auto kept = std::make_shared<std::vector<Buffer<std::byte>>>();
  return [kept, bytes = Index{1024} * request.amount](const HookPoint& point) {
    if (point.kind == HookPoint::kBeforeGradientSum)
      kept->emplace_back(point.memory, bytes, Purpose{"activations", MemoryUse::kActivations});
  };
}

}  // namespace rankdrill::faults
