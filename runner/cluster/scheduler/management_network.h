// Slurm has a network of its own, as at most sites. So no fault of the job's network keeps a task
// from starting, or its output from arriving.
#pragma once

#include <string>

#include "faults/node.h"

namespace rankdrill {

// LAN on motherboard. NCCL passes over a name that starts with "lo", and so keeps to eth0.
inline constexpr const char* kManagementInterface = "lom0";

// The subnet is reserved for tests of networks.
inline std::string management_address(const Node& node) {
  return "198.18.0." + std::to_string(node.index + 1);
}

}  // namespace rankdrill
