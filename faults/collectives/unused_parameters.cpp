// A change to the model leaves some parameters out of a forward pass, so DDP's reducer waits for
// gradients that never come. Nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string unused_parameters(World& world, const Arguments& arguments) {
  require_ddp(world, "how");
  const int step = arguments.integer("step", 2, world.settings.steps - 1);
  if (arguments.choice("how", {"short-batches", "skipped-block"}) == 0) {
    world.settings.short_sequence_steps = step - 1;
    world.patches.push_back({0, {.name = "unused-parameters"}});
    return fmt::format(
        "The model was given a parameter that only shortened sequences use. The sequences reach "
        "their full length in step {}.",
        step);
  }
  world.patches.push_back({0, {.name = "unused-parameters-early-exit", .step = step}});
  return fmt::format("The model was made to skip its last block in one forward pass of every {}.",
                     step);
}

}  // namespace rankdrill::faults
