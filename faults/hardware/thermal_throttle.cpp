// A fan fails or a heat sink works loose, and a GPU lowers its clock to protect itself. The
// virtual GPU works that much more slowly, by its model and by the wall; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string thermal_throttle(World& world, const Arguments& arguments) {
  const int percent = arguments.integer("clock_percent", 5, 99);
  arguments.gpu(world).clock_percent = percent;
  return fmt::format("{} was made to overheat and run at {}% of its clock.",
                     arguments.gpu_name(world), percent);
}

}  // namespace rankdrill::faults
