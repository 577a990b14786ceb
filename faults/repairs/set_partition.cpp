// Submits the job to another of Slurm's partitions.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void set_partition(World& world, const Arguments& arguments) {
  require_slurm(world);
  const Strings partitions = {kUsualPartition, kProtectedPartition, kUrgentPartition};
  world.scheduler.partition = partitions.at(arguments.choice("partition", partitions));
}

}  // namespace rankdrill::faults
