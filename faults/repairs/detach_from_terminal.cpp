// Starts the job in a session that outlives its terminal, as tmux does. No hangup reaches it then.
#include "faults/mechanism.h"

namespace rankdrill::faults {

void detach_from_terminal(World& world, const Arguments& /*arguments*/) {
  if (world.interruption && world.interruption->kind == Interruption::kHangup)
    world.interruption.reset();
}

}  // namespace rankdrill::faults
