// A sample was tokenised with a tokenizer that has added tokens, and the embedding table was never
// grown to match. The kernel's assertion really trips; only the driver's Xid line is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string illegal_memory_access(World& world, const Arguments& arguments) {
  const std::int64_t sample = arguments.sample(world);
  world.odd_samples.with_added_token.insert(sample);
  return fmt::format(
      "Sample {} was given a token from beyond the vocabulary. Rank {} reads it in step {}.",
      sample, arguments.rank(world), arguments.step(world));
}

}  // namespace rankdrill::faults
