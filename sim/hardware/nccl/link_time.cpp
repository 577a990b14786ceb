#include "sim/hardware/nccl/link_time.h"

#include <algorithm>

#include "sim/hardware/speeds.h"

namespace rankdrill::vgpu {
namespace {

double ring_time_ms(const RingWork& work, int ranks, double link_gbps) {
  const auto bytes = static_cast<double>(work.bytes);
  const int hops = ranks - 1;
  if (work.collective == Collective::kAllReduce) return 2 * hops * hop_ms(bytes / ranks, link_gbps);
  if (work.collective == Collective::kAllGather || work.collective == Collective::kReduceScatter)
    return hops * hop_ms(bytes, link_gbps);
  // A broadcast or a reduce streams through all the links at once.
  return hops * hop_ms(bytes / std::max(hops, 1), link_gbps);
}

}  // namespace

double link_time_ms(std::span<const WorkBatch> batches, int ranks, double link_gbps) {
  double ms = 0;
  for (const WorkBatch& batch : batches) {
    for (const RingWork& work : batch.collectives) ms += ring_time_ms(work, ranks, link_gbps);
    double longest = 0;
    for (const Transfer& transfer : batch.transfers)
      longest = std::max(longest, hop_ms(static_cast<double>(transfer.bytes), link_gbps));
    ms += longest;
  }
  return ms;
}

}  // namespace rankdrill::vgpu
