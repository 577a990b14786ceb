// The half of a queue pair that sends: it cuts requests into packets, lets each go when the links
// have had time to carry it, and completes a request when its answer comes.
#include <algorithm>
#include <atomic>

#include "sim/hardware/verbs/engine.h"
#include "sim/hardware/verbs/queue_pair.h"

namespace rankdrill::vgpu::verbs {
namespace {

// So few that their answers always fit in the socket, and the responder never has to wait.
constexpr std::size_t kMostUnanswered = 64;
constexpr int kMostReadsInFlight = 2;
// A packet may go this much before its time, which spares a small one a sleep.
constexpr std::int64_t kEarlyNs = 100'000;

ibv_wc_opcode completed_as(ibv_wr_opcode opcode) {
  if (opcode == IBV_WR_RDMA_READ) return IBV_WC_RDMA_READ;
  return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM ? IBV_WC_SEND : IBV_WC_RDMA_WRITE;
}

}  // namespace

int QueuePair::post(SendRequest request) {
  if (attributes_.qp_state < IBV_QPS_RTS || request.opcode > IBV_WR_RDMA_READ) return EINVAL;
  if (requests_.size() >= attributes_.cap.max_send_wr) return ENOMEM;
  if ((request.flags & IBV_SEND_INLINE) != 0) {
    request.own_copy.assign(request.data.begin(), request.data.end());
    request.data = request.own_copy;
  }
  request.posted_ns = steady_ns();
  requests_.push_back(std::move(request));
  return 0;
}

bool QueuePair::can_send_more() const {
  if (sent_ >= std::min(requests_.size(), kMostUnanswered)) return false;
  return requests_[sent_].opcode != IBV_WR_RDMA_READ || reads_in_flight_ < kMostReadsInFlight;
}

std::int64_t QueuePair::send_what_is_due() {
  if (attributes_.qp_state == IBV_QPS_ERR || port_.adapter().condition.has_failed) {
    fail(IBV_WC_WR_FLUSH_ERR);
    return kNever;
  }
  is_socket_full_ = false;
  while (can_send_more() || (is_peer_gone_ && !requests_.empty())) {
    const std::int64_t now_ns = steady_ns();
    if (retry_at_ns_ && now_ns < *retry_at_ns_) return *retry_at_ns_;
    if (is_peer_gone_ || !route_ || !route_->is_up()) return wait_for_a_timeout(now_ns);
    if (std::exchange(retry_at_ns_, std::nullopt)) last_crossing_ns_ = now_ns;
    retries_ = 0;
    if (const std::int64_t again_ns = send_next_packet(now_ns); again_ns > now_ns) return again_ns;
  }
  return kNever;
}

// Gives the time at which to go on.
std::int64_t QueuePair::send_next_packet(std::int64_t now_ns) {
  const SendRequest& request = requests_[sent_];
  const bool is_read = request.opcode == IBV_WR_RDMA_READ;
  const Route route = is_read ? route_.value().reversed() : route_.value();
  const std::span<const std::byte> rest = request.data.subspan(sent_bytes_);
  const auto bytes =
      static_cast<std::uint32_t>(std::min<std::size_t>(rest.size(), kMostPacketBytes));
  if (!next_crossing_ns_)
    next_crossing_ns_ = route.reserve(bytes, std::max(request.posted_ns, last_crossing_ns_));
  if (*next_crossing_ns_ > now_ns + kEarlyNs) return *next_crossing_ns_;

  if (to_peer_.get() < 0) {
    to_peer_ = connect_to(route_.value().to, attributes_.dest_qp_num);
    has_new_sockets_ = true;
  }
  const PacketHeader header{.opcode = request.opcode,
                            .status = IBV_WC_SUCCESS,
                            .offset = sent_bytes_,
                            .bytes = bytes,
                            .is_last = bytes == rest.size(),
                            .remote_key = request.remote_key,
                            .immediate = request.immediate,
                            .remote_address = request.remote_address};
  const Transfer transfer = send_packet(to_peer_, header, rest.first(is_read ? 0 : bytes));
  if (transfer == Transfer::kMustWait) {
    has_new_sockets_ = is_socket_full_ = true;
    return kNever;
  }
  is_peer_gone_ = transfer == Transfer::kPeerGone;
  if (is_peer_gone_) return now_ns;

  route.count(bytes);
  for (const Port end : {route.from, route.to}) Engine::instance().note_counted(end);
  last_crossing_ns_ = std::exchange(next_crossing_ns_, std::nullopt).value();
  reads_in_flight_ += is_read ? 1 : 0;
  sent_bytes_ = header.is_last ? 0 : sent_bytes_ + bytes;
  sent_ += header.is_last ? 1 : 0;
  return now_ns;
}

// The timeout is 4.096 µs times two to the power of its setting, and a setting of 0 means none.
std::int64_t QueuePair::wait_for_a_timeout(std::int64_t now_ns) {
  if (retry_at_ns_) {
    ++std::atomic_ref(port_.adapter().ack_timeouts);
    Engine::instance().note_counted(port_);
    if (retries_++ == attributes_.retry_cnt) {
      fail(IBV_WC_RETRY_EXC_ERR);
      return kNever;
    }
  }
  const std::int64_t timeout_ns = std::int64_t{4096} << attributes_.timeout;
  retry_at_ns_ = attributes_.timeout > 0 ? now_ns + timeout_ns : kNever;
  return *retry_at_ns_;
}

bool QueuePair::take_answers() {
  Packet& answer = Engine::instance().spare_packet();
  bool has_news = false;
  while (to_peer_.get() >= 0) {
    const Transfer transfer = receive_packet(to_peer_, answer);
    if (transfer == Transfer::kMustWait) break;
    if (transfer == Transfer::kPeerGone || requests_.empty()) {
      is_peer_gone_ = true;
      to_peer_.close();
      break;
    }
    const PacketHeader& header = answer.header;
    if (header.status != IBV_WC_SUCCESS) {
      fail(header.status);
      return true;
    }
    const SendRequest& request = requests_.front();
    if (request.opcode == IBV_WR_RDMA_READ) {
      place(request.data.data() + header.offset, std::span(answer.payload).first(header.bytes));
      --reads_in_flight_;
    }
    if (!header.is_last) continue;
    if (initial_.sq_sig_all != 0 || (request.flags & IBV_SEND_SIGNALED) != 0) {
      ibv_wc completion{};
      completion.wr_id = request.id;
      completion.opcode = completed_as(request.opcode);
      completion.byte_len = request.data.size();
      complete(qp_base.send_cq, completion);
      has_news = true;
    }
    requests_.pop_front();
    --sent_;
  }
  return has_news;
}

}  // namespace rankdrill::vgpu::verbs
