// A node's nftables rules.
#pragma once

#include <vector>

#include "faults/world.h"

namespace rankdrill {

// Loads `rules` into this process's network namespace, after the site's own.
// They do not apply to the `trusted` interfaces.
void load_firewall(const std::vector<PortRule>& rules, const Strings& trusted);

// Has the bridge in this namespace drop a share of what comes in at one of its ports, except
// for the packets that open TCP connections.
void drop_at_random(const std::string& port, int percent);

}  // namespace rankdrill
