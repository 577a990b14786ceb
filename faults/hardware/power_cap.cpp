// A power limit from a test, or from a day when the room was short of power, is left on one GPU.
// The virtual GPU works that much more slowly, by its model and by the wall; nothing is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string power_cap(World& world, const Arguments& arguments) {
  require_fabric(world);  // The other nodes' modelled clocks then see a repair by hand.
  const int watts = arguments.integer("watts", vgpu::kLeastPowerLimitWatts, vgpu::kMostWatts - 1);
  arguments.gpu(world).power_limit_watts = watts;
  return fmt::format("The power limit of {} was set to {} W, from {} W.", arguments.gpu_name(world),
                     watts, vgpu::kMostWatts);
}

}  // namespace rankdrill::faults
