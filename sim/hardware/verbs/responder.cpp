// The half of a queue pair that serves its peer's requests, while its own user calls nothing.
#include <sys/socket.h>

#include "sim/hardware/verbs/engine.h"
#include "sim/hardware/verbs/queue_pair.h"

namespace rankdrill::vgpu::verbs {
namespace {

bool is_send(ibv_wr_opcode opcode) {
  return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
}

bool has_immediate(ibv_wr_opcode opcode) {
  return opcode == IBV_WR_RDMA_WRITE_WITH_IMM || opcode == IBV_WR_SEND_WITH_IMM;
}

// Null unless the key is that of a region of this domain, which holds the bytes and allows this.
std::byte* remote_memory(const PacketHeader& header, const ibv_pd* domain) {
  const Region* const region = Engine::instance().region_with(header.remote_key);
  const unsigned needed =
      header.opcode == IBV_WR_RDMA_READ ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE;
  if (region == nullptr || region->pd != domain || (region->access & needed) == 0) return nullptr;
  const std::uint64_t at = header.remote_address + header.offset - region->first_address;
  if (at > region->length || header.bytes > region->length - at) return nullptr;
  return static_cast<std::byte*>(region->addr) + at;
}

std::byte* receiving_memory(const PacketHeader& header, std::span<std::byte> buffer) {
  const bool fits = std::size_t{header.offset} + header.bytes <= buffer.size();
  return fits ? buffer.data() + header.offset : nullptr;
}

}  // namespace

int QueuePair::post(ReceiveRequest request) {
  if (receives_.size() >= attributes_.cap.max_recv_wr) return ENOMEM;
  receives_.push_back(request);
  if (const std::unique_ptr<Packet> packet = std::exchange(held_, nullptr)) {
    serve(*packet);
    has_new_sockets_ = true;
  }
  return 0;
}

bool QueuePair::take_requests() {
  if (attributes_.qp_state < IBV_QPS_RTR) return false;
  if (listener_.get() >= 0) {
    from_peer_ =
        Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (from_peer_.get() >= 0) listener_.close();
  }
  Packet& packet = Engine::instance().spare_packet();
  bool has_news = false;
  while (from_peer_.get() >= 0 && !held_) {
    const Transfer transfer = receive_packet(from_peer_, packet);
    if (transfer == Transfer::kPeerGone) from_peer_.close();
    if (transfer != Transfer::kDone) break;
    has_news = serve(packet) || has_news;
  }
  return has_news;
}

// Returns whether it has finished a request that changes this side's memory or queues.
bool QueuePair::serve(const Packet& packet) {
  PacketHeader header = packet.header;
  const bool is_read = header.opcode == IBV_WR_RDMA_READ;
  const bool takes_a_receive = is_send(header.opcode) || has_immediate(header.opcode);
  if (takes_a_receive && receives_.empty()) {
    held_ = std::make_unique<Packet>(packet);  // For ever if need be, as with rnr_retry 7.
    return false;
  }
  std::byte* const memory = is_send(header.opcode)
                                ? receiving_memory(header, receives_.front().buffer)
                                : remote_memory(header, qp_base.pd);
  if (memory == nullptr && header.bytes > 0) {
    header.status = is_send(header.opcode) ? IBV_WC_REM_INV_REQ_ERR : IBV_WC_REM_ACCESS_ERR;
    send_packet(from_peer_, header, {});
    OpenDevice::of(qp_base.context)
        .raise({.element = {.qp = &qp_base}, .event_type = IBV_EVENT_QP_ACCESS_ERR});
    fail(IBV_WC_WR_FLUSH_ERR);
    return true;
  }
  if (!is_read) place(memory, std::span(packet.payload).first(header.bytes));
  if (is_read || header.is_last)
    send_packet(from_peer_, header, {memory, is_read ? header.bytes : 0});
  if (takes_a_receive && header.is_last) {
    ibv_wc completion{};
    completion.wr_id = receives_.front().id;
    completion.opcode = is_send(header.opcode) ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM;
    completion.byte_len = header.offset + header.bytes;
    completion.imm_data = header.immediate;
    completion.wc_flags = has_immediate(header.opcode) ? IBV_WC_WITH_IMM : 0;
    receives_.pop_front();
    complete(qp_base.recv_cq, completion);
  }
  return !is_read && header.is_last;
}

}  // namespace rankdrill::vgpu::verbs
