// The network of a sandbox: a bridge for each network, a veth for each link, and their faults.
#pragma once

#include <sys/types.h>

#include "faults/world.h"

namespace rankdrill {

// Each of these acts on the network namespace of the calling process.

// On the switch.
void add_switches(const World& world);
void plug_in(const World& world, const Node& node, pid_t init);
void unplug(const Node& node, int link);
void unplug_every_link(const World& world, const Node& node);

// On a node, once it has been plugged in.
void configure_interfaces(const World& world, const Node& node);

// The lines of shell, if any, that then shape the node's traffic.
Strings shaping_commands(const World& world, const Node& node);

}  // namespace rankdrill
