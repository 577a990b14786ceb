// Byte offsets into the structures of NCCL's src/include/device.h, named in the comments.
#include "sim/hardware/nccl/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

namespace rankdrill::vgpu {
namespace {

// Nothing keeps a patch release from moving a field, so a new row spans only releases that
// tools/check-nccl has passed. 2.28 to 2.30 are taken whole: their last releases have passed, and
// scripts may name a site's own build. tools/lib/nvidia.sh reads the first two columns.
constexpr std::array<NcclLayout, 6> kLayouts = {{
    {22703, 22707, 16, 15, 24, 8, 16, 56, 80, 88, 96, 4, 8, 24},
    {22800, 22899, 16, 15, 24, 8, 16, 56, 80, 88, 96, 4, 8, 24},
    {22900, 22999, 19, 15, 32, 8, 16, 56, 80, 88, 96, 4, 8, 24},
    {23000, 23099, 19, 15, 32, 24, 32, 80, 104, 112, 128, 4, 8, 24},
    {23102, 23102, 19, 15, 32, 24, 32, 80, 104, 112, 128, 8, 16, 32},
    {23203, 23207, 19, 11, 32, 8, 16, 56, 80, 88, 96, 8, 16, 32},
}};

struct BitField {
  int first, width;
};

// ncclDevKernelArgs. The batches follow it.
constexpr int kArgsComm = 0, kArgsChannelMask = 8, kArgsStorage = 16, kArgsFifoMask = 20;
constexpr int kArgsFifo = 24, kArgsEnd = 32;
constexpr int kStorageArguments = 0, kStorageFifo = 1;
// ncclDevWorkBatch
constexpr BitField kBatchJump = {0, 14}, kBatchExtends = {14, 1}, kBatchType = {15, 2};
constexpr int kBatchFunctionBit = 17, kBatchWorkOffset = 4, kBatchWorkSet = 8, kBatchEnd = 16;
constexpr int kTypeTransfer = 0, kTypeCollective = 1;
// ncclDevWorkColl
constexpr BitField kWorkArgumentIsPointer = {24, 1}, kWorkRegistered = {25, 2};
constexpr BitField kWorkProfiled = {31, 1}, kWorkChunkGrains = {0, 21};
constexpr int kWorkRoot = 4, kGrainBytes = 512;
// ncclDevWorkP2p, which has each field for a send and then for a receive
struct TransferFields {
  int address, bytes, peer, channels, chunk;
  BitField is_low_latency, is_network_registered, is_peer_registered;
};
constexpr TransferFields kSendFields = {0, 16, 32, 42, 44, {0, 1}, {2, 1}, {4, 1}};
constexpr TransferFields kReceiveFields = {8, 24, 36, 43, 45, {1, 1}, {3, 1}, {5, 1}};
constexpr int kTransferFlags = 46, kTransferEnd = 48;
constexpr BitField kTransferProfiled = {6, 1};
// ncclKernelComm, which 2.27 calls ncclDevComm
constexpr int kCommRank = 0, kCommRanks = 4, kCommBufferBytes = 24, kCommTransferStepBytes = 28;
constexpr int kCommAbortFlag = 48, kCommChannels = 56;
// ncclDevChannel
constexpr int kChannelPeers = 0, kRingPrevious = 8, kRingNext = 12, kRingOrder = 16;
// ncclDevChannelPeer
constexpr int kPeerRingOut = 0, kPeerSend = 152, kPeerRingIn = 304, kPeerReceive = 456;
// ncclConnInfo
constexpr int kLinkBuffer = 16, kLinkTail = 48, kLinkHead = 56, kLinkStepBytes = 72;
constexpr int kLinkSlots = 96, kLinkStep = 104;
// ncclConnFifo
constexpr int kSlotMode = 0;

template <class T>
T& at(std::byte* structure, int offset) {
  return *reinterpret_cast<T*>(structure + offset);
}

int bits_of(std::uint32_t word, BitField field) {
  return static_cast<int>(word >> field.first & ((1U << field.width) - 1));
}

void refuse_if(bool is_asked_for, const char* what) {
  if (is_asked_for) throw UnsupportedKernel(what);
}

constexpr const char* kUsesRegistration = "uses buffers that are registered with a transport";
constexpr const char* kIsProfiled = "is timed by a profiler plugin (unset NCCL_PROFILER_PLUGIN)";

// A copy of the work at `offset`, which may wrap round the end of the FIFO.
std::vector<std::byte> fetch_work(std::span<std::byte> arguments, std::uint32_t offset, int size) {
  std::byte* args = arguments.data();
  if (at<std::uint8_t>(args, kArgsStorage) == kStorageArguments) {
    refuse_if(std::size_t{offset} + size > arguments.size(), "has work outside its arguments");
    return {args + offset, args + offset + size};
  }
  std::vector<std::byte> work(size);
  for (std::byte& byte : work) {
    byte = at<std::byte*>(args, kArgsFifo)[offset++ & at<std::uint32_t>(args, kArgsFifoMask)];
  }
  return work;
}

RingWork decode_collective(const NcclLayout& layout, RingFunction function, std::byte* work) {
  const auto flags = at<std::uint32_t>(work, 0);
  refuse_if(bits_of(flags, kWorkRegistered) != 0, kUsesRegistration);
  refuse_if(bits_of(flags, kWorkProfiled) != 0, kIsProfiled);
  Reduction& reduction = function.reduction;
  if (reduction.op == ReduceOp::kPreMulSum && bits_of(flags, kWorkArgumentIsPointer) != 0) {
    reduction.factor = at<std::byte*>(work, layout.work_argument);
  } else {
    reduction.argument = at<std::uint64_t>(work, layout.work_argument);
  }
  const int grains = bits_of(at<std::uint32_t>(work, layout.work_chunking), kWorkChunkGrains);
  return {.collective = function.collective,
          .reduction = reduction,
          .root = at<int>(work, kWorkRoot),
          .input = at<std::byte*>(work, layout.work_input),
          .output = at<std::byte*>(work, layout.work_output),
          .bytes = static_cast<ByteCount>(at<std::size_t>(work, layout.work_count) *
                                          size_of(reduction.type)),
          .chunk_bytes = ByteCount{grains} * kGrainBytes};
}

// NCCL packs a chunk's size into a byte, as a float with three bits of fraction.
ByteCount unpack_chunk_bytes(std::uint8_t packed) {
  const int exponent = packed / 8;
  return exponent == 0 ? packed : ByteCount{8 + packed % 8} << (exponent - 1);
}

// One work may hold both a send and a receive, each with a peer of its own.
void decode_transfers(int rank, std::byte* work, std::vector<Transfer>& transfers) {
  const auto flags = at<std::uint8_t>(work, kTransferFlags);
  refuse_if(bits_of(flags, kTransferProfiled) != 0, kIsProfiled);
  const auto add = [&](Transfer::Kind kind, const TransferFields& fields) {
    if (at<std::uint8_t>(work, fields.channels) == 0) return;
    refuse_if(bits_of(flags, fields.is_low_latency) != 0, "sends in the LL protocol");
    refuse_if(bits_of(flags, fields.is_network_registered) != 0, kUsesRegistration);
    refuse_if(bits_of(flags, fields.is_peer_registered) != 0, kUsesRegistration);
    transfers.push_back({.kind = kind,
                         .peer = at<int>(work, fields.peer),
                         .input = at<std::byte*>(work, kSendFields.address),
                         .output = at<std::byte*>(work, kReceiveFields.address),
                         .bytes = at<ByteCount>(work, fields.bytes),
                         .chunk_bytes = unpack_chunk_bytes(at<std::uint8_t>(work, fields.chunk))});
  };
  if (at<int>(work, kSendFields.peer) == rank) {
    add(Transfer::Kind::kCopy, kSendFields);
  } else {
    add(Transfer::Kind::kSend, kSendFields);
    add(Transfer::Kind::kReceive, kReceiveFields);
  }
}

void decode_batch(const NcclLayout& layout, const std::map<int, RingFunction>& functions,
                  std::span<std::byte> arguments, std::byte* header, WorkBatch& batch) {
  const auto flags = at<std::uint32_t>(header, 0);
  const int type = bits_of(flags, kBatchType);
  const auto function = functions.find(bits_of(flags, {kBatchFunctionBit, layout.function_bits}));
  refuse_if(type != kTypeTransfer && (type != kTypeCollective || function == functions.end()),
            "is not in the Ring algorithm and the Simple protocol");
  const int rank = at<int>(at<std::byte*>(arguments.data(), kArgsComm), kCommRank);
  const int size = type == kTypeTransfer ? kTransferEnd : layout.work_end;
  for (auto set = at<std::uint64_t>(header, kBatchWorkSet); set != 0; set &= set - 1) {
    std::vector<std::byte> work = fetch_work(
        arguments, at<std::uint32_t>(header, kBatchWorkOffset) + std::countr_zero(set) * size,
        size);
    if (type == kTypeTransfer) {
      decode_transfers(rank, work.data(), batch.transfers);
    } else {
      batch.collectives.push_back(decode_collective(layout, function->second, work.data()));
    }
  }
}

std::optional<std::array<SlotInfo, kSteps>> read_slots(const NcclLayout& layout, std::byte* entry) {
  if (entry == nullptr) return std::nullopt;
  std::array<SlotInfo, kSteps> slots{};
  for (SlotInfo& slot : slots) {
    // Where the offset has 64 bits, the low 32 hold any place in a buffer.
    slot = {.mode = &at<int>(entry, kSlotMode),
            .offset = &at<int>(entry, layout.slot_offset),
            .size = &at<std::int64_t>(entry, layout.slot_size)};
    entry += layout.slot_end;
  }
  return slots;
}

Link read_link(const NcclLayout& layout, std::byte* comm, int peer, int connection) {
  std::byte* link =
      at<std::byte**>(at<std::byte*>(comm, kCommChannels), kChannelPeers)[peer] + connection;
  return {.buffer = at<std::byte*>(link, kLinkBuffer),
          .step_bytes = at<int>(link, kLinkStepBytes),
          .tail = at<std::uint64_t*>(link, kLinkTail),
          .head = at<std::uint64_t*>(link, kLinkHead),
          .step = &at<std::uint64_t>(link, kLinkStep),
          .slots = read_slots(layout, at<std::byte*>(link, kLinkSlots))};
}

std::string releases_of(const NcclLayout& layout) {
  if (layout.last_release % 100 == 99) return fmt::format("2.{}", layout.last_release / 100 % 100);
  if (layout.first_release == layout.last_release) return release_text(layout.first_release);
  return release_text(layout.first_release) + " to " + release_text(layout.last_release);
}

}  // namespace

const NcclLayout* find_layout(int nccl_version) {
  for (const NcclLayout& layout : kLayouts) {
    if (layout.first_release <= nccl_version && nccl_version <= layout.last_release) return &layout;
  }
  return nullptr;
}

std::string known_releases() {
  std::vector<std::string> names(kLayouts.size());
  std::ranges::transform(kLayouts, names.begin(), releases_of);
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string release_text(int nccl_version) {
  return fmt::format("{}.{}.{}", nccl_version / 10000, nccl_version / 100 % 100,
                     nccl_version % 100);
}

NcclKernel decode_kernel(const NcclLayout& layout, const std::map<int, RingFunction>& functions,
                         std::span<std::byte> arguments) {
  std::byte* args = arguments.data();
  refuse_if(arguments.size() < kArgsEnd, "has arguments of an unknown kind");
  refuse_if(at<std::uint64_t>(args, kArgsChannelMask) != 1, "uses more than one channel");
  refuse_if(at<std::uint8_t>(args, kArgsStorage) > kStorageFifo, "is part of a CUDA graph");

  NcclKernel kernel{.comm = at<std::byte*>(args, kArgsComm), .batches = {}};
  bool extends = false;
  for (std::size_t place = kArgsEnd;;) {
    refuse_if(place + kBatchEnd > arguments.size(), "has a batch outside its arguments");
    if (!extends) kernel.batches.emplace_back();
    decode_batch(layout, functions, arguments, args + place, kernel.batches.back());
    const auto flags = at<std::uint32_t>(args + place, 0);
    const std::size_t jump = bits_of(flags, kBatchJump);
    if (jump == 0) return kernel;
    place += jump * kBatchEnd;
    extends = bits_of(flags, kBatchExtends) != 0;
  }
}

int ranks_of(std::byte* comm) { return at<int>(comm, kCommRanks); }

Ring read_ring(const NcclLayout& layout, std::byte* comm) {
  auto* channel = at<std::byte*>(comm, kCommChannels);
  return {.order = std::span(at<const int*>(channel, kRingOrder), ranks_of(comm)),
          .position = at<int>(channel, layout.ring_position),
          .links = {.in = read_link(layout, comm, at<int>(channel, kRingPrevious), kPeerRingIn),
                    .out = read_link(layout, comm, at<int>(channel, kRingNext), kPeerRingOut),
                    .step_bytes = at<int>(comm, kCommBufferBytes) / static_cast<int>(kSteps),
                    .abort_flag = at<std::uint32_t*>(comm, kCommAbortFlag)}};
}

Links read_links(const NcclLayout& layout, std::byte* comm, const Transfer& transfer) {
  Links links{.in = std::nullopt,
              .out = std::nullopt,
              .step_bytes = at<int>(comm, kCommTransferStepBytes),
              .abort_flag = at<std::uint32_t*>(comm, kCommAbortFlag)};
  if (transfer.kind == Transfer::Kind::kSend) {
    links.out = read_link(layout, comm, transfer.peer, kPeerSend);
  } else {
    links.in = read_link(layout, comm, transfer.peer, kPeerReceive);
  }
  return links;
}

// The parameters of oneRankReduce, in NCCL's src/device/onerank.cu.
OneRankKernel decode_one_rank_kernel(DataType type, void** arguments) {
  const auto argument = [&](int index) { return static_cast<std::byte*>(arguments[index]); };
  const bool is_pointer = at<bool>(argument(4), 0);
  return {.reduction = {.type = type,
                        .op = ReduceOp::kPreMulSum,
                        .argument = at<std::uint64_t>(argument(3), 0),
                        .factor = is_pointer ? at<std::byte*>(argument(3), 0) : nullptr},
          .operands = {.received = nullptr,
                       .own = at<std::byte*>(argument(1), 0),
                       .result = at<std::byte*>(argument(0), 0),
                       .bytes = at<std::size_t>(argument(2), 0) * size_of(type),
                       .is_last = true}};
}

}  // namespace rankdrill::vgpu
