// A reliable connection's two queues. Its members are for a thread that holds the engine's lock.
//
// The fabric loses nothing while its links are up, so no packet is sent twice. A request times out
// only while there is no way to its peer, or the peer has gone. A peer's process that is merely
// slow or stopped never causes that, since a real adapter would go on answering for it.
#pragma once

#include <poll.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/hardware/fabric/route.h"
#include "sim/hardware/verbs/objects.h"
#include "sim/hardware/verbs/wire.h"

namespace rankdrill::vgpu::verbs {

inline constexpr std::int64_t kNever = INT64_MAX;

struct SendRequest {
  std::uint64_t id = 0;
  ibv_wr_opcode opcode = IBV_WR_SEND;
  unsigned flags = 0;
  std::span<std::byte> data;
  std::uint64_t remote_address = 0;
  std::uint32_t remote_key = 0, immediate = 0;
  std::vector<std::byte> own_copy;  // Of data that is sent inline.
  std::int64_t posted_ns = 0;
};

struct ReceiveRequest {
  std::uint64_t id;
  std::span<std::byte> buffer;
};

class QueuePair : public ibv_qp_ex {
 public:
  // Throws std::system_error.
  QueuePair(ibv_pd* domain, const ibv_qp_init_attr& wanted);
  ~QueuePair();
  QueuePair(const QueuePair&) = delete;
  QueuePair& operator=(const QueuePair&) = delete;

  static QueuePair& of(ibv_qp* pair) { return of(reinterpret_cast<ibv_qp_ex*>(pair)); }
  static QueuePair& of(ibv_qp_ex* pair) { return *static_cast<QueuePair*>(pair); }

  const ibv_qp_attr& attributes() const { return attributes_; }
  const ibv_qp_init_attr& initial_attributes() const { return initial_; }

  // These three give 0, or an errno.
  int modify(const ibv_qp_attr& wanted, unsigned mask);
  int post(SendRequest request);
  int post(ReceiveRequest request);

  // Sends what is due. Gives the time at which there will be more to do, unless a socket says so.
  std::int64_t send_what_is_due();
  // Takes what has come. Returns whether the pair's user could see anything new.
  bool receive();
  void add_sockets_to(std::vector<pollfd>& watched) const;
  // Whether the engine's thread must look at the pair again, to watch other sockets.
  bool has_new_sockets() { return std::exchange(has_new_sockets_, false); }

  std::vector<SendRequest> batch;  // Between ibv_wr_start and ibv_wr_complete.

 private:
  int find_peer(const ibv_ah_attr& address);
  bool can_send_more() const;
  std::int64_t send_next_packet(std::int64_t now_ns);
  std::int64_t wait_for_a_timeout(std::int64_t now_ns);
  bool take_answers();
  bool take_requests();
  bool serve(const Packet& packet);
  void complete(ibv_cq* queue, ibv_wc completion) const;
  void fail(ibv_wc_status status);

  Port port_;
  ibv_qp_init_attr initial_;
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): a new pair has no MTU.
  ibv_qp_attr attributes_{};
  LockedMemory locked_;
  std::string socket_file_;
  Descriptor listener_, to_peer_, from_peer_;
  std::optional<Route> route_;  // Nothing if its address leads nowhere.
  bool is_peer_gone_ = false, is_socket_full_ = false, has_new_sockets_ = true;

  // The first `sent_` wait for their answers, and `sent_bytes_` of the next have gone.
  std::deque<SendRequest> requests_;
  std::size_t sent_ = 0;
  std::uint32_t sent_bytes_ = 0;
  int reads_in_flight_ = 0;
  std::optional<std::int64_t> next_crossing_ns_, retry_at_ns_;
  std::int64_t last_crossing_ns_ = 0;
  int retries_ = 0;

  std::deque<ReceiveRequest> receives_;
  std::unique_ptr<Packet> held_;  // It needs a receive, and none has been posted.
};

}  // namespace rankdrill::vgpu::verbs
