// Reads the arguments that NCCL passes to its kernels. Their layout is private to NCCL and changes
// between releases; every offset that rankdrill relies on is in layout.cpp.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/hardware/nccl/kernel_names.h"
#include "sim/hardware/nccl/ring.h"
#include "sim/hardware/nccl/send_receive.h"

namespace rankdrill::vgpu {

// What differs between releases.
struct NcclLayout {
  int first_release, last_release;  // 22809 is 2.28.9.
  int first_reduction_row;          // ncclDevFuncRowToId
  int function_bits;                // ncclDevWorkBatch
  int ring_position;                // ncclDevChannel
  int work_output, work_input, work_count, work_chunking, work_argument,
      work_end;                          // ncclDevWorkColl
  int slot_offset, slot_size, slot_end;  // ncclConnFifo
};

// Null for a release whose layout is not known.
const NcclLayout* find_layout(int nccl_version);
// "2.27.3 to 2.27.7, 2.28" and so on.
std::string known_releases();
// "2.28.9" for 22809.
std::string release_text(int nccl_version);

// A batch has collectives, which run in order, or transfers, which run at once.
struct WorkBatch {
  std::vector<RingWork> collectives;
  std::vector<Transfer> transfers;
};

// One launch: what a call or a group of calls asked of one communicator.
struct NcclKernel {
  std::byte* comm;
  std::vector<WorkBatch> batches;  // They run in order.
};

// A launch that asks for what is not implemented. The message names that, as in "uses 4 channels".
struct UnsupportedKernel : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Copies all the work, so NCCL may reuse the arguments and its work FIFO. Throws UnsupportedKernel.
NcclKernel decode_kernel(const NcclLayout& layout, const std::map<int, RingFunction>& functions,
                         std::span<std::byte> arguments);

int ranks_of(std::byte* comm);

// Call these when the kernel runs: NCCL may connect a peer by a copy that the launch waits for.
Ring read_ring(const NcclLayout& layout, std::byte* comm);
Links read_links(const NcclLayout& layout, std::byte* comm, const Transfer& transfer);

struct OneRankKernel {
  Reduction reduction;
  ReduceOperands operands;
};

// `arguments` is as cudaLaunchKernel takes it.
OneRankKernel decode_one_rank_kernel(DataType type, void** arguments);

}  // namespace rankdrill::vgpu
