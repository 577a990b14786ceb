// The calls that verbs.h inlines, which reach a provider through an open device's tables.
#pragma once

#include "sim/hardware/verbs/objects.h"

namespace rankdrill::vgpu::verbs {

void add_queue_calls(OpenDevice& device);

}  // namespace rankdrill::vgpu::verbs
