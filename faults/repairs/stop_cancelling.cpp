// Has whoever runs scancel leave the job alone.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void stop_cancelling(World& world, const Arguments& /*arguments*/) {
  if (world.interruption && (world.interruption->kind == Interruption::kJobCancelled ||
                             world.interruption->kind == Interruption::kStepCancelled))
    world.interruption.reset();
}

}  // namespace rankdrill::faults
