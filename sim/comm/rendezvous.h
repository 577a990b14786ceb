// How the ranks come to hold the same NCCL id.
#pragma once

#include <optional>

#include "sim/comm/peers.h"
#include "sim/comm/store.h"
#include "sim/comm/watchdog.h"
#include "sim/device/nccl_api.h"

namespace rankdrill {

// NCCL's own way. Call before any thread starts: it sets NCCL_COMM_ID to MASTER_ADDR:MASTER_PORT,
// so that make_nccl_id gives every rank the same id and they first meet inside ncclCommInitRank.
void point_nccl_at_master(const Peers& peers);

ncclUniqueId make_nccl_id(const NcclApi& nccl);

// PyTorch's way: rank 0 serves a store at MASTER_PORT, waits for all to join, and hands out the id.
// Keep it alive for the whole job, because rank 0 cannot know when the others have read the id.
class StoreRendezvous {
 public:
  ncclUniqueId meet(const NcclApi& nccl, const Peers& peers, Watchdog& watchdog,
                    Milliseconds limit);

 private:
  void connect(const Peers& peers, Watchdog::Watch& watch);

  std::optional<StoreServer> server_;
  std::optional<StoreClient> client_;
};

}  // namespace rankdrill
