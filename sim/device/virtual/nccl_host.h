// Makes a stock libnccl run on the virtual GPU.
#pragma once

#include "sim/device/nccl_api.h"

namespace rankdrill::vgpu {

// Call once, before any other thread reads the environment. Throws CannotRun.
NcclApi host_nccl(const fs::path& library, int ordinal);

}  // namespace rankdrill::vgpu
