// A small tensor that lives on is cut from a large cached block. When the sequences grow, that
// block is too short to use and cannot be given back. The allocator and its error are PyTorch's.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string gpu_fragmentation(World& world, const Arguments& arguments) {
  const int step = arguments.integer("step", 2, world.settings.steps);
  const bool on_all = arguments.choice("ranks", {"first", "all"}) == 1;
  world.settings.short_sequence_steps = step - 1;
  world.patches.push_back(
      {0, {.name = "gpu-fragmentation", .amount = on_all ? world.layout.world_size() : 1}});
  return fmt::format(
      "{} was given a callback that needs a large buffer in each step, and keeps one small tensor. "
      "The buffer doubles with the sequences in step {}.",
      on_all ? "Every rank" : "Rank 0", step);
}

}  // namespace rankdrill::faults
