// CUDA's IPC calls, as NCCL uses them to reach another process's GPU over NVLink: on a block of its
// own, of at least 2 MiB, that it has only just cleared.
#pragma once

#include <driver_types.h>

namespace rankdrill::vgpu {

cudaError_t export_block(cudaIpcMemHandle_t* handle, void* start);
cudaError_t import_block(void** out, cudaIpcMemHandle_t handle, unsigned flags);
cudaError_t close_imported_block(void* start);

}  // namespace rankdrill::vgpu
