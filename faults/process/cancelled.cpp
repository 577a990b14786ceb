// An operator's script takes a healthy job for a stale one. The real scancel runs on the login
// node; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string cancelled(World& world, const Arguments& arguments) {
  require_slurm(world);
  const bool is_whole = arguments.choice("what", {"job", "step"}) == 0;
  world.interruption = {is_whole ? Interruption::kJobCancelled : Interruption::kStepCancelled,
                        arguments.step(world)};
  return fmt::format("scancel was run on {} {}.", is_whole ? "the job" : "the job's srun",
                     arguments.when(world));
}

}  // namespace rankdrill::faults
