// What NVIDIA's driver and mlx5 write to the kernel log, in their own wording, so that the searches
// which find them on a real node find them here. sim/kernel_log.h marks each line as staged.
#pragma once

#include <string>

#include "base/text.h"
#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::vgpu {

// For a flaw that shows in this process. None for one that the driver does not see.
Strings flaw_records(int gpu, const GpuCondition& condition);
// Xid 43, for a kernel of this process that has failed.
std::string stopped_channel_record(int gpu);
// Xid 63, from some earlier day.
std::string old_remapping_record(int gpu);
// For a process whose libraries are of another release than the kernel's module.
Strings version_mismatch_records(const NodeState& node);

std::string port_state_record(Port port, PortState state);
Strings adapter_failure_records(Port port);

}  // namespace rankdrill::vgpu
