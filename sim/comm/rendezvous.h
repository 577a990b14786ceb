// How the ranks come to hold the same NCCL id.
#pragma once

#include <optional>

#include "sim/comm/peers.h"
#include "sim/comm/store.h"
#include "sim/comm/watchdog.h"
#include "sim/device/nccl_api.h"

namespace rankdrill {

// NCCL's own way: NCCL_COMM_ID is set to MASTER_ADDR:MASTER_PORT, from which every rank makes the
// same id, and the ranks first meet inside ncclCommInitRank. Call it before any other NCCL call.
ncclUniqueId id_from_master_endpoint(const NcclApi& nccl, const Peers& peers);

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
