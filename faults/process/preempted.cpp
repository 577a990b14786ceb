// A job runs in a partition that gives way to another, and someone submits there. That job is real,
// and Slurm decides by itself what becomes of this one; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string preempted(World& world, const Arguments& arguments) {
  require_slurm(world);
  world.scheduler.requeues = arguments.choice("then", {"cancel", "requeue"}) == 1;
  world.interruption = {Interruption::kPreemption, arguments.step(world)};
  return fmt::format("A job in the partition '{}' asked for the same nodes {}.", kUrgentPartition,
                     arguments.when(world));
}

}  // namespace rankdrill::faults
