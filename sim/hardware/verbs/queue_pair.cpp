// A queue pair's life: its states, its peer, and its failure.
#include "sim/hardware/verbs/queue_pair.h"

#include <endian.h>
#include <unistd.h>

#include <atomic>

#include "sim/hardware/fabric/port_readings.h"
#include "sim/hardware/verbs/engine.h"

namespace rankdrill::vgpu::verbs {
namespace {

// mlx5's syndromes, as NCCL's users report them beside each status.
std::uint32_t vendor_error_of(ibv_wc_status status) {
  if (status == IBV_WC_SUCCESS) return 0;
  if (status == IBV_WC_RETRY_EXC_ERR) return 0x81;
  return status == IBV_WC_WR_FLUSH_ERR ? 0xf9 : 0x88;
}

}  // namespace

QueuePair::QueuePair(ibv_pd* domain, const ibv_qp_init_attr& wanted)
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the type is set below.
    : ibv_qp_ex{},
      port_(OpenDevice::of(domain->context).port),
      initial_(wanted),
      locked_(std::size_t{64} * wanted.cap.max_send_wr + std::size_t{16} * wanted.cap.max_recv_wr) {
  qp_base.context = domain->context;
  qp_base.qp_context = wanted.qp_context;
  qp_base.pd = domain;
  qp_base.send_cq = wanted.send_cq;
  qp_base.recv_cq = wanted.recv_cq;
  qp_base.qp_num = ++std::atomic_ref(port_.adapter().last_pair_number);
  qp_base.qp_type = IBV_QPT_RC;
  attributes_.cap = wanted.cap;
  socket_file_ = socket_file(port_, qp_base.qp_num);
  listener_ = listen_as(port_, qp_base.qp_num);
}

QueuePair::~QueuePair() { unlink(socket_file_.c_str()); }

// The RoCE fabric is routed, so only RoCE v2 between IPv4 addresses crosses it. The kernel looks a
// v2 peer up at once. A v1 peer's address is taken on trust, and its packets go nowhere.
int QueuePair::find_peer(const ibv_ah_attr& address) {
  const Fabric fabric = NodeState::of_this_node().fabric;
  std::optional<Port> peer = Port::with_lid(address.dlid);
  if (fabric == Fabric::kRoce) {
    if (address.is_global == 0 || address.grh.sgid_index >= kGidTableSize) return EINVAL;
    const std::optional<Gid> own = gid_of(fabric, port_, address.grh.sgid_index);
    if (!own) return ENODATA;
    const std::uint64_t interface = be64toh(address.grh.dgid.global.interface_id);
    const bool is_routed = own->prefix == 0 && address.grh.dgid.global.subnet_prefix == 0;
    peer = interface == own->interface ? port_
           : own->is_roce_v2 && is_routed
               ? Port::with_address(static_cast<std::uint32_t>(interface))
               : std::nullopt;
    if (!peer && own->is_roce_v2) return ETIMEDOUT;
  }
  route_ = peer ? std::optional(Route{port_, *peer}) : std::nullopt;
  return 0;
}

int QueuePair::modify(const ibv_qp_attr& wanted, unsigned mask) {
  const auto has = [mask](ibv_qp_attr_mask bit) { return (mask & bit) != 0; };
  if (port_.adapter().condition.has_failed) return EIO;
  if ((has(IBV_QP_PKEY_INDEX) && wanted.pkey_index != 0) ||
      (has(IBV_QP_PORT) && wanted.port_num != 1))
    return EINVAL;
  if (has(IBV_QP_AV)) {
    if (const int error = find_peer(wanted.ah_attr)) return error;
    attributes_.ah_attr = wanted.ah_attr;
  }
  if (has(IBV_QP_PORT)) attributes_.port_num = wanted.port_num;
  if (has(IBV_QP_PATH_MTU)) attributes_.path_mtu = wanted.path_mtu;
  if (has(IBV_QP_DEST_QPN)) attributes_.dest_qp_num = wanted.dest_qp_num;
  // The adapter keeps five bits of the one and three of the other.
  if (has(IBV_QP_TIMEOUT)) attributes_.timeout = wanted.timeout % 32;
  if (has(IBV_QP_RETRY_CNT)) attributes_.retry_cnt = wanted.retry_cnt % 8;
  if (has(IBV_QP_STATE)) qp_base.state = attributes_.qp_state = wanted.qp_state;
  if (attributes_.qp_state == IBV_QPS_ERR) fail(IBV_WC_WR_FLUSH_ERR);
  has_new_sockets_ = true;
  return 0;
}

void QueuePair::add_sockets_to(std::vector<pollfd>& watched) const {
  const auto watch = [&](const Descriptor& socket, int events) {
    if (socket.get() >= 0) watched.push_back({socket.get(), static_cast<short>(events), 0});
  };
  watch(to_peer_, is_socket_full_ ? POLLIN | POLLOUT : POLLIN);
  if (attributes_.qp_state < IBV_QPS_RTR || held_) return;
  watch(from_peer_.get() >= 0 ? from_peer_ : listener_, POLLIN);
}

bool QueuePair::receive() {
  const bool has_answers = take_answers();
  return take_requests() || has_answers;
}

void QueuePair::complete(ibv_cq* queue, ibv_wc completion) const {
  completion.qp_num = qp_base.qp_num;
  completion.vendor_err = vendor_error_of(completion.status);
  static_cast<CompletionQueue*>(queue)->done.push_back(completion);
  Engine::instance().note_completion();
}

// The oldest request gets the status, and everything behind it is flushed. The peer then finds that
// nobody answers.
void QueuePair::fail(ibv_wc_status status) {
  attributes_.qp_state = IBV_QPS_ERR;
  if (!requests_.empty() && status != IBV_WC_WR_FLUSH_ERR) {
    ++std::atomic_ref(port_.adapter().failed_requests);
    Engine::instance().note_counted(port_);
    Engine::instance().write_counters();  // The process may end as soon as it hears of this.
  }
  const auto report = [this](ibv_cq* queue, std::uint64_t id, ibv_wc_status why) {
    ibv_wc completion{};
    completion.wr_id = id;
    completion.status = why;
    complete(queue, completion);
  };
  for (const SendRequest& each : std::exchange(requests_, {}))
    report(qp_base.send_cq, each.id, std::exchange(status, IBV_WC_WR_FLUSH_ERR));
  for (const ReceiveRequest& each : std::exchange(receives_, {}))
    report(qp_base.recv_cq, each.id, IBV_WC_WR_FLUSH_ERR);
  sent_ = 0;
  held_.reset();
  for (Descriptor* socket : {&listener_, &to_peer_, &from_peer_}) socket->close();
  has_new_sockets_ = true;
}

}  // namespace rankdrill::vgpu::verbs
