// Byte offsets into the structures of NCCL's src/include/device.h, named in the comments.
#include "sim/device/virtual/nccl_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <vector>

namespace rankdrill::vgpu {

// The offsets that differ between releases.
struct NcclLayout {
  int minor_version;
  int ring_position;                                       // ncclDevChannel
  int work_output, work_input, work_count, work_chunking;  // ncclDevWorkColl
};

namespace {

constexpr std::array<NcclLayout, 3> kLayouts = {{
    {28, 24, 8, 16, 56, 80},
    {29, 32, 8, 16, 56, 80},
    {30, 32, 24, 32, 80, 104},
}};

// ncclDevKernelArgs, then its first ncclDevWorkBatch.
constexpr int kArgsComm = 0, kArgsChannelMask = 8, kArgsStorage = 16;
constexpr int kBatchWorkOffset = 36, kBatchWorkSet = 40, kBatchEnd = 48;
// ncclKernelComm
constexpr int kCommRanks = 4, kCommBufferBytes = 24, kCommAbortFlag = 48, kCommChannels = 56;
// ncclDevChannel
constexpr int kChannelPeers = 0, kRingPrevious = 8, kRingNext = 12, kRingOrder = 16;
// ncclDevChannelPeer
constexpr int kPeerSend = 0, kPeerReceive = 304;
// ncclConnInfo
constexpr int kLinkBuffer = 16, kLinkTail = 48, kLinkHead = 56, kLinkStepBytes = 72;
constexpr int kLinkSlots = 96, kLinkStep = 104;
// ncclDevWorkColl
constexpr int kWorkRoot = 4;
constexpr std::int64_t kChunkGrainsMask = (1 << 21) - 1, kGrainBytes = 512;

template <class T>
T& at(std::byte* structure, int offset) {
  return *reinterpret_cast<T*>(structure + offset);
}

Link decode_link(std::byte* link) {
  return {.buffer = at<std::byte*>(link, kLinkBuffer),
          .step_bytes = at<int>(link, kLinkStepBytes),
          .tail = at<std::uint64_t*>(link, kLinkTail),
          .head = at<std::uint64_t*>(link, kLinkHead),
          .slots = at<SlotInfo*>(link, kLinkSlots),
          .step = &at<std::uint64_t>(link, kLinkStep)};
}

}  // namespace

const NcclLayout* find_layout(int nccl_version) {
  for (const NcclLayout& layout : kLayouts) {
    if (nccl_version / 100 == 200 + layout.minor_version) return &layout;
  }
  return nullptr;
}

std::string known_releases() {
  std::vector<std::string> names;
  names.reserve(kLayouts.size());
  for (const NcclLayout& layout : kLayouts) {
    names.push_back(fmt::format("2.{}", layout.minor_version));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::optional<RingWork> decode_launch(const NcclLayout& layout, Collective collective,
                                      std::span<std::byte> arguments) {
  std::byte* args = arguments.data();
  if (arguments.size() < kBatchEnd || at<std::uint64_t>(args, kArgsChannelMask) != 1 ||
      at<std::uint8_t>(args, kArgsStorage) != 0 || at<std::uint64_t>(args, kBatchWorkSet) != 1) {
    return std::nullopt;
  }
  const auto work_offset = at<std::uint32_t>(args, kBatchWorkOffset);
  if (work_offset + layout.work_chunking + sizeof(std::int64_t) > arguments.size()) {
    return std::nullopt;
  }

  std::byte* work = args + work_offset;
  auto* comm = at<std::byte*>(args, kArgsComm);
  auto* channel = at<std::byte*>(comm, kCommChannels);
  auto* peers = at<std::byte**>(channel, kChannelPeers);
  return RingWork{
      .collective = collective,
      .ranks = at<int>(comm, kCommRanks),
      .position = at<int>(channel, layout.ring_position),
      .order = at<int*>(channel, kRingOrder),
      .root = at<int>(work, kWorkRoot),
      .from_previous = decode_link(peers[at<int>(channel, kRingPrevious)] + kPeerReceive),
      .to_next = decode_link(peers[at<int>(channel, kRingNext)] + kPeerSend),
      .step_bytes = at<int>(comm, kCommBufferBytes) / 8,
      .abort_flag = at<std::uint32_t*>(comm, kCommAbortFlag),
      .input = at<std::byte*>(work, layout.work_input),
      .output = at<std::byte*>(work, layout.work_output),
      .count = at<std::int64_t>(work, layout.work_count),
      .chunk_bytes =
          (at<std::int64_t>(work, layout.work_chunking) & kChunkGrainsMask) * kGrainBytes,
  };
}

}  // namespace rankdrill::vgpu
