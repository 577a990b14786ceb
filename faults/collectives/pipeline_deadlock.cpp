// One stage of a pipeline departs from the schedule that the others follow. It waits for a gradient
// while the next stage waits for its activations. The deadlock is real; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string pipeline_deadlock(World& world, const Arguments& arguments) {
  Settings& settings = world.settings;
  if (settings.parallelism != "pipeline" || settings.grad_accumulation < 2) {
    throw BadArgument("how",
                      "a stage can leave the schedule only with parallelism = \"pipeline\" and a "
                      "grad_accumulation of at least 2 in [job]");
  }
  const int rank = arguments.rank(world);
  if (rank == world.layout.world_size() - 1)
    throw BadArgument("rank", "the last stage waits for no gradient, so choose an earlier one");
  const int step = arguments.step(world);
  if (arguments.choice("how", {"early-backward", "dropped-batch"}) == 0) {
    settings.short_sequence_steps = step - 1;
    world.patches.push_back({rank, {.name = "pipeline-deadlock"}});
    return fmt::format(
        "Stage {} was made to finish each full-length micro batch before it starts the next. The "
        "sequences reach their full length in step {}.",
        rank, step);
  }
  const std::int64_t first = arguments.sample(world);
  for (int i = 0; i < settings.micro_batch; ++i) world.odd_samples.unlabelled.insert(first + i);
  settings.skip_unlabelled = true;  // So that the records harm nothing but the new code.
  world.patches.push_back({rank, {.name = "pipeline-deadlock-dropped-batch"}});
  return fmt::format(
      "Stage {} alone was made to drop any micro batch that has no label. Step {} has one.", rank,
      step);
}

}  // namespace rankdrill::faults
