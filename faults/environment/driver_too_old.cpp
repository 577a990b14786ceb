// A node misses a driver upgrade, and the job is built for a newer CUDA. The virtual driver really
// refuses the first call, and still lists its GPUs; nothing is staged.
#include <fmt/format.h>

#include <algorithm>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string driver_too_old(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  const int minor = arguments.integer("cuda_minor", 0, 9);
  if (!world.job_offers(Capability::kInstalledNccl) || world.job_offers(Capability::kPyTorch)) {
    // A driver serves every runtime of its own major release. CUDA 11 ended at 11.8.
    const int major = world.workload.cuda_major - 1;
    node.driver_cuda_version = 1000 * major + 10 * (major == 11 ? std::min(minor, 8) : minor);
    return fmt::format(
        "The driver of {} was set back to one for CUDA {}, which serves no runtime of CUDA {} or "
        "later.",
        node.name, vgpu::cuda_version_text(node.driver_cuda_version), major + 1);
  }
  node.driver_cuda_version = 12'000 + 10 * minor;
  return fmt::format("The driver of {} was set back to one for CUDA {}. The job needs {}.",
                     node.name, vgpu::cuda_version_text(node.driver_cuda_version),
                     vgpu::cuda_version_text(vgpu::kCudaVersion));
}

}  // namespace rankdrill::faults
