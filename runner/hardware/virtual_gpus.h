// The virtual GPU: the libraries in sim/hardware, over one state for each node.
#pragma once

#include <memory>

#include "runner/hardware/nccl_probe.h"

namespace rankdrill {

std::shared_ptr<const Hardware> make_virtual_gpus(const HardwareSpec& spec);
HardwareChoice choose_virtual_gpus(const HardwareRequest& request);

// Throws CannotRun unless the virtual GPU can use this libnccl.
std::string virtual_nccl_version(const fs::path& library);

// A job's modelled times follow its slowest GPU and link. Call this when it moves to other nodes of
// a sandbox.
void pace_by_the_jobs_nodes(const Cluster& cluster);

}  // namespace rankdrill
