// A job moves to longer documents, and one sequence's activations now overflow the card.
// The allocation really fails against the capacity of the card; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string activation_memory(World& world, const Arguments& arguments) {
  const int before = world.settings.sequence_length;
  arguments.copy_to_setting("sequence_length", world);
  return fmt::format("The sequences were lengthened from {} to {} tokens, on cards of {} MiB.",
                     before, world.settings.sequence_length, world.settings.gpu_memory_mib);
}

}  // namespace rankdrill::faults
