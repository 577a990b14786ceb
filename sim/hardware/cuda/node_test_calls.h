// What libcuda.so.1 adds for the tests that an operator runs on a node. A device is an ordinal that
// cudaSetDevice has accepted, and an error is a cudaError_t.
#pragma once

#include "sim/hardware/node_state.h"

extern "C" {

// From here on, the way that this process's collectives take is not mistaken for the job's.
void virtual_gpu_keep_network_path_private(int device);

// The ways that this process's collectives have really taken.
rankdrill::vgpu::NetworkPath virtual_gpu_network_path(int device);
bool virtual_gpu_uses_nvlink(int device);

// One round of a stress test, which brings a hidden flaw as much nearer as a collective does. Gives
// the device's sticky error, if it now has one. If the GPU's firmware hangs, it never returns.
int virtual_gpu_bear_load(int device);

}  // extern "C"
