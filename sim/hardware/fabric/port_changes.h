// The one way in which an adapter's condition changes while its node is up.
#pragma once

#include <functional>

#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::vgpu {

// Makes the change, and does what follows from it: a subnet manager sets up a link that has come
// up, counters move, /sys is rewritten, and the adapter's own node gets the driver's records.
void change_adapter(Port port, const std::function<void(Adapter&)>& change);

// A flap ends by the clock, with nobody there to say so. Whoever looks at a port calls this first.
void announce_if_changed(Port port);

// The link goes down and trains again, as after `ibportstate reset`.
void retrain(Port port);

// A subnet manager that starts sets up every port that is waiting for one.
void set_subnet_manager(bool is_running);

}  // namespace rankdrill::vgpu
