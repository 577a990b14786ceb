// A job is started by hand, from an ssh session on each node, and one of the sessions drops. The
// signal is real. The launcher sends it, since there is no terminal to close.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string terminal_hangup(World& world, const Arguments& arguments) {
  const Node& node = arguments.node(world);
  world.interruption = {Interruption::kHangup, arguments.step(world), node.index};
  return fmt::format(
      "What was started on {} was sent SIGHUP {}, as it is when its terminal closes.", node.name,
      arguments.when(world));
}

}  // namespace rankdrill::faults
