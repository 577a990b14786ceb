// What passes between two queue pairs. Each listens on a Unix socket in the fabric's folder. A
// requester connects to its peer's, sends packets there, and reads the answers.
#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/files.h"
#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::vgpu::verbs {

inline constexpr std::uint32_t kMostPacketBytes = 64 << 10U;

struct PacketHeader {
  ibv_wr_opcode opcode;
  ibv_wc_status status;  // In an answer.
  // This packet's part of its request.
  std::uint32_t offset, bytes;
  bool is_last;
  std::uint32_t remote_key, immediate;
  std::uint64_t remote_address;
};

struct Packet {
  PacketHeader header;
  std::array<std::byte, kMostPacketBytes> payload;
};

enum class Transfer { kDone, kMustWait, kPeerGone };

// None of these blocks. The first throws std::system_error.
Descriptor listen_as(Port port, std::uint32_t pair_number);
// The listener is to remove it.
std::string socket_file(Port port, std::uint32_t pair_number);
// Not open if nobody listens there.
Descriptor connect_to(Port port, std::uint32_t pair_number);
Transfer send_packet(const Descriptor& socket, const PacketHeader& header,
                     std::span<const std::byte> payload);
Transfer receive_packet(const Descriptor& socket, Packet& packet);

// Puts a packet's bytes where they belong.
void place(std::byte* to, std::span<const std::byte> bytes);

}  // namespace rankdrill::vgpu::verbs
