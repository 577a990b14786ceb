// A record whose prompt fills the whole sequence has every label masked, so the mean of its losses
// is 0 / 0. The record is really in the corpus, and nothing injects the NaN.
#include <fmt/format.h>

#include "faults/mechanism.h"
#include "sim/train/corpus.h"

namespace rankdrill::faults {

std::string bad_sample(World& world, const Arguments& arguments) {
  const int ranks = world.layout.world_size();
  const int rank = arguments.rank(world);
  const int step = arguments.step_of_first_epoch(world);
  const std::int64_t sample = first_sample(world.settings, ranks, step, rank);
  world.odd_samples.unlabelled.insert(sample);
  return fmt::format("Every label of sample {} was masked. Rank {} reads it in step {}.", sample,
                     rank, step);
}

}  // namespace rankdrill::faults
