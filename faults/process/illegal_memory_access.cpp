// A sample was tokenised with a tokenizer that has added tokens, and the embedding table was never
// grown to match. The kernel's assertion really trips; only the driver's Xid line is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string illegal_memory_access(World& world, const Arguments& arguments) {
  const int rank = arguments.rank(world);
  const int step = arguments.step_of_first_epoch(world);
  const std::int64_t sample = first_sample(world.settings, world.layout.world_size(), step, rank);
  world.odd_samples.with_added_token.insert(sample);
  return fmt::format(
      "Sample {} was given a token from beyond the vocabulary. Rank {} reads it in step {}.",
      sample, rank, step);
}

}  // namespace rankdrill::faults
