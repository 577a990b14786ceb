// One node has a stale copy of the job's configuration, and builds a model with as many tensors as
// the others, but of other shapes. The calls really reach NCCL; nothing is staged.
#include <fmt/format.h>

#include <string>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string stale_width(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  const int width = arguments.integer("width", 4, 1024);
  if (width % world.settings.heads != 0) {
    throw BadArgument("width",
                      fmt::format("it must be a multiple of the {} heads", world.settings.heads));
  }
  node.own_settings["width"] = std::to_string(width);
  return fmt::format("The settings on {} were given a width of {}. The other nodes have {}.",
                     node.name, width, world.settings.width);
}

}  // namespace rankdrill::faults
