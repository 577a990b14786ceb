// A typing slip in a config file, such as 3e3 for 3e-3. Nothing injects the NaN: the optimizer
// really drives the weights past what fp32 can hold.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string learning_rate_too_high(World& world, const Arguments& arguments) {
  const double before = world.settings.learning_rate;
  arguments.copy_to_setting("learning_rate", world);
  return fmt::format("The learning rate was changed from {} to {}.", before,
                     world.settings.learning_rate);
}

}  // namespace rankdrill::faults
