// The virtual GPU runs no GPU machine code. A client does a kernel's arithmetic itself, on the CPU
// and in place, between these calls. With node_test_calls.h, they are all that we add to CUDA.
// A device is an ordinal as cudaSetDevice takes it, a stream is a cudaStream_t, and an error is a
// cudaError_t. This header includes nothing, since the operator bridge is built on users' machines.
#pragma once

extern "C" {

// Waits for the work that is queued on `stream`. Gives the device's sticky error, if it has one,
// and then the kernel must not run and virtual_gpu_end_kernel is not called. Calls do not nest.
int virtual_gpu_begin_kernel(int device, void* stream);

// On the same thread. A throttled GPU sleeps here, so that the other ranks really wait for it.
void virtual_gpu_end_kernel(int device);

// Whether this node's CUDA events give modelled times. The call after this is only for such a node.
bool virtual_gpu_has_modelled_clock();

struct VirtualGpuWork {
  double bytes = 0;  // Read and written.
  double fp32_flops = 0, tf32_flops = 0, half_flops = 0;
  bool blocks_host = false;  // Whether the host waits for its end, as it does to read a result.
};

// Moves the modelled clock on, by what a kernel that has run would have taken.
void virtual_gpu_model_kernel(int device, const VirtualGpuWork* work);

// For a client that models its own times: what a collective that has just run took on the cluster's
// fabric, if it takes `healthy_ms` on a healthy one.
double virtual_gpu_collective_ms(int device, double healthy_ms);

// Ask once for each matrix product or convolution. If this one goes wrong, the client sets the top
// bit of the exponent in its last element.
bool virtual_gpu_miscomputes(int device);

// What a failed assert() in a kernel does: every later call on this device gives cudaErrorAssert.
void virtual_gpu_fail_assertion(int device);

// Fits a libnccl from dlopen to the virtual GPU, as the next question about devices would. Gives
// null, or else why it cannot be used.
const char* virtual_gpu_adopt_nccl(void* library);

// The same for every library that is loaded. It does not start CUDA, so the process can still fork.
void virtual_gpu_adopt_libraries();

// Leaves NCCL's buffers out of the GPU's capacity, for a client whose GPU is scaled down with its
// model and has no room for them.
void virtual_gpu_exempt_nccl_memory();

}  // extern "C"
