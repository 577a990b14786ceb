// Places the job on nodes that share a leaf switch, so that its traffic crosses no uplink.
#include "faults/mechanism.h"
#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::faults {

void use_one_leaf(World& world, const Arguments& /*arguments*/) {
  if (world.layout.cluster_nodes() * world.fabric.adapters_per_node > vgpu::kMostAdaptersOnALeaf)
    throw BadArgument("mechanism", "a leaf switch has too few ports for so many nodes");
  world.fabric.has_one_leaf = true;
}

}  // namespace rankdrill::faults
