// How long one of NCCL's kernels would take on the modelled links, once all its ranks are there.
#pragma once

#include <span>

#include "sim/hardware/nccl/layout.h"

namespace rankdrill::vgpu {

double link_time_ms(std::span<const WorkBatch> batches, int ranks, double link_gbps);

}  // namespace rankdrill::vgpu
