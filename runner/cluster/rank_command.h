// What a rank is started with. Nothing is inherited from the user's environment, so a site's
// NCCL_* settings cannot change a drill, and nothing in it can give the answer away.
#pragma once

#include <vector>

#include "runner/cluster/platform.h"
#include "runner/cluster/process.h"
#include "runner/cluster/sandbox/node_root.h"

namespace rankdrill {

Environment node_environment(const Node& node);

Command rank_command(const World& world, const Platform& platform, int rank);

// What of the host's a rank needs to see. Pretrains the base model, if it is needed and missing.
std::vector<Share> rank_shares(const World& world, const Platform& platform);

}  // namespace rankdrill
