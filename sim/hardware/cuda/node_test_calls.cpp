#include "sim/hardware/cuda/node_test_calls.h"

#include "sim/hardware/cuda/devices.h"

namespace rankdrill::vgpu {

extern "C" {

void virtual_gpu_keep_network_path_private(int device) {
  context_of(device).keep_network_path_private();
}

NetworkPath virtual_gpu_network_path(int device) { return context_of(device).network_path(); }

bool virtual_gpu_uses_nvlink(int device) { return context_of(device).uses_nvlink(); }

int virtual_gpu_bear_load(int device) { return context_of(device).bear_load(); }

}  // extern "C"

}  // namespace rankdrill::vgpu
