// A GPU's utilisation: the share of a recent period in which kernels ran on it.
#pragma once

#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu::nvml {

inline constexpr unsigned kSamplePeriodUs = 167'000;

// The node keeps only a running total, so each process times its own periods. This starts one.
void start_watching_load(const NodeState& node);

// Over the time since this process last asked, if that was within a few seconds. Otherwise it
// waits out a new period, which then serves for all the node's GPUs. A process that times
// its work on this GPU by a modelled clock is answered at once, by that clock.
unsigned busy_percent(const NodeState& node, int index);

}  // namespace rankdrill::vgpu::nvml
