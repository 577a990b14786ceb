// The one function that needs nvcc.
#pragma once

#include <cuda_runtime_api.h>

#include "sim/device/kernels.h"

namespace rankdrill {

// Queues `kernel` with a GPU thread for each of its calls.
cudaError_t launch_on_gpu(const kernels::Kernel& kernel, cudaStream_t stream);

}  // namespace rankdrill
