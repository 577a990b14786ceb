// Someone raises the micro batch to use the card better, and its activations no longer fit.
// The allocation really fails against the capacity of the card; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string gpu_oom(World& world, const Arguments& arguments) {
  const int before = world.settings.micro_batch;
  arguments.copy_to_setting("micro_batch", world);
  return fmt::format("The micro batch was raised from {} to {}, on cards of {} MiB.", before,
                     world.settings.micro_batch, world.settings.gpu_memory_mib);
}

}  // namespace rankdrill::faults
