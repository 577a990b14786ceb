// A job is killed while its checkpoint is still being copied, or storage loses a block of it. An
// earlier run really writes the files, and the newer is really damaged; nothing is staged.
#include <fmt/format.h>

#include <algorithm>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string corrupt_checkpoint(World& world, const Arguments& arguments) {
  require_ddp(world, "how");
  const int steps =
      2 * (arguments.integer("earlier_steps", 2, std::min(world.settings.steps, 20)) / 2);
  const bool cut = arguments.choice("how", {"cut-off", "garbled"}) == 0;
  world.earlier_run = {steps, cut ? EarlierRun::kCutOff : EarlierRun::kGarbled};
  return fmt::format("An earlier run left checkpoints of steps {} and {}, and the newer was {}.",
                     steps / 2, steps, cut ? "cut short" : "overwritten with zeros in one block");
}

}  // namespace rankdrill::faults
