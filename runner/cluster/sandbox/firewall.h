// A node's nftables rules.
#pragma once

#include <vector>

#include "faults/world.h"

namespace rankdrill {

// Loads `rules` into this process's network namespace, after a few harmless ones that every node
// has, so that the mere presence of a firewall gives nothing away.
void load_firewall(const std::vector<PortRule>& rules);

}  // namespace rankdrill
