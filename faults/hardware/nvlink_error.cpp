// One of a GPU's NVLinks has errors that it cannot recover from. The virtual GPU fails NCCL's own
// kernel launch, if NCCL uses NVLink; only the driver's Xid line is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string nvlink_error(World& world, const Arguments& arguments) {
  require_fabric(world);
  if (world.layout.gpus_per_node < 2)
    throw BadArgument("mechanism", "this needs two GPUs or more on each node");
  const std::string gpu = give_flaw(world, arguments, vgpu::Flaw::kNvLink);
  const int link = arguments.integer("link", 0, vgpu::kNvLinksPerGpu - 1);
  arguments.gpu(world).failing_nvlink = link;
  return fmt::format("NVLink {} of {} was made to fail.", link, gpu);
}

}  // namespace rankdrill::faults
