#include "sim/hardware/verbs/wire.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "sim/node_paths.h"

namespace rankdrill::vgpu::verbs {
namespace {

// Through a descriptor, since the folder's own path may be too long for a socket's address.
sockaddr_un address_of(Port port, std::uint32_t pair_number) {
  static const int folder = open_file(node_path::here(sockets_folder().c_str()), O_PATH).release();
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format_to(static_cast<char*>(address.sun_path), "/proc/self/fd/{}/{}.{}", folder, port.lid(),
                 pair_number);
  return address;
}

Descriptor new_socket() {
  return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

Transfer outcome_of(ssize_t result) {
  if (result > 0) return Transfer::kDone;
  return result < 0 && errno == EAGAIN ? Transfer::kMustWait : Transfer::kPeerGone;
}

}  // namespace

Descriptor listen_as(Port port, std::uint32_t pair_number) {
  const sockaddr_un address = address_of(port, pair_number);
  Descriptor socket = new_socket();
  checked(socket.get(), "socket");
  checked(bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  checked(listen(socket.get(), 1), "listen");
  return socket;
}

std::string socket_file(Port port, std::uint32_t pair_number) {
  return static_cast<const char*>(address_of(port, pair_number).sun_path);
}

Descriptor connect_to(Port port, std::uint32_t pair_number) {
  const sockaddr_un address = address_of(port, pair_number);
  Descriptor socket = new_socket();
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    socket.close();
  return socket;
}

Transfer send_packet(const Descriptor& socket, const PacketHeader& header,
                     std::span<const std::byte> payload) {
  std::array<iovec, 2> parts = {{{const_cast<PacketHeader*>(&header), sizeof header},
                                 {const_cast<std::byte*>(payload.data()), payload.size()}}};
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  return outcome_of(sendmsg(socket.get(), &message, MSG_NOSIGNAL));
}

// A peer that closes with packets unread is reported once, before those that it has sent.
Transfer receive_packet(const Descriptor& socket, Packet& packet) {
  ssize_t result = read(socket.get(), &packet, sizeof packet);
  if (result < 0 && errno == ECONNRESET) result = read(socket.get(), &packet, sizeof packet);
  return outcome_of(result);
}

// NCCL watches a late word of a small write, and then trusts the earlier ones. So those land a
// whole word at a time, in order.
void place(std::byte* to, std::span<const std::byte> bytes) {
  constexpr std::size_t kMostOrderedBytes = 1024;
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const bool is_in_words = (reinterpret_cast<std::uintptr_t>(to) | bytes.size()) % kWord == 0;
  if (bytes.size() > kMostOrderedBytes || !is_in_words) {
    std::memcpy(to, bytes.data(), bytes.size());
    return;
  }
  for (std::size_t at = 0; at < bytes.size(); at += kWord) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], kWord);
    std::atomic_ref(*reinterpret_cast<std::uint64_t*>(to + at))
        .store(word, std::memory_order_release);
  }
}

}  // namespace rankdrill::vgpu::verbs
