// Native code in the dataset's __getitem__ follows a null pointer on one record, which kills the
// DataLoader's worker. The record is really in the dataset, and the crash is real.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string dataloader_worker_killed(World& world, const Arguments& arguments) {
  const std::int64_t sample = arguments.sample(world);
  world.odd_samples.unlabelled.insert(sample);
  world.settings.skip_unlabelled = true;  // So that the record harms nothing but the new code.
  world.patches.push_back({0, {.name = "dataloader-worker-killed"}});
  return fmt::format(
      "The dataset's code was made to measure each response in native code, which crashes if there "
      "is none. Sample {} has none, and is in the batch of rank {} for step {}.",
      sample, arguments.rank(world), arguments.step(world));
}

}  // namespace rankdrill::faults
