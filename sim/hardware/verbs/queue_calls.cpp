// The calls on completion queues and queue pairs. Only reliable connections are supported, and a
// request has at most one piece of memory.
#include "sim/hardware/verbs/queue_calls.h"

#include "sim/hardware/verbs/engine.h"

namespace rankdrill::vgpu::verbs {
namespace {

std::span<std::byte> memory_at(std::uint64_t address, std::size_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): verbs passes addresses as numbers.
  return {reinterpret_cast<std::byte*>(address), bytes};
}

template <class Request>
std::span<std::byte> memory_of(const Request& request) {
  return request.num_sge > 0 ? memory_at(request.sg_list->addr, request.sg_list->length)
                             : std::span<std::byte>();
}

SendRequest own_form(const ibv_send_wr& request) {
  return {.id = request.wr_id,
          .opcode = request.opcode,
          .flags = request.send_flags,
          .data = memory_of(request),
          .remote_address = request.wr.rdma.remote_addr,
          .remote_key = request.wr.rdma.rkey,
          .immediate = request.imm_data};
}

ReceiveRequest own_form(const ibv_recv_wr& request) { return {request.wr_id, memory_of(request)}; }

template <class Request>
int post_list(ibv_qp* handle, Request* request, Request** refused) {
  const auto held = Engine::instance().lock();
  QueuePair& pair = QueuePair::of(handle);
  int error = 0;
  for (; request != nullptr && error == 0; request = request->next) {
    error = request->num_sge > 1 ? EINVAL : pair.post(own_form(*request));
    if (error != 0) *refused = request;
  }
  Engine::instance().attend_to(pair);
  return error;
}

int poll_queue(ibv_cq* queue, int most, ibv_wc* taken) {
  auto held = Engine::instance().lock();
  return Engine::instance().take_completions(held, *static_cast<CompletionQueue*>(queue),
                                             std::span(taken, most));
}

// perftest posts through these, the ibv_wr_* calls.
void add_to_batch(ibv_qp_ex* pair, ibv_wr_opcode opcode, std::uint32_t key, std::uint64_t address) {
  QueuePair::of(pair).batch.push_back({.id = pair->wr_id,
                                       .opcode = opcode,
                                       .flags = pair->wr_flags,
                                       .remote_address = address,
                                       .remote_key = key});
}

int post_batch(ibv_qp_ex* handle) {
  const auto held = Engine::instance().lock();
  QueuePair& pair = QueuePair::of(handle);
  int error = 0;
  for (SendRequest& each : std::exchange(pair.batch, {})) {
    if (error == 0) error = pair.post(std::move(each));
  }
  Engine::instance().attend_to(pair);
  return error;
}

void add_batch_calls(ibv_qp_ex& calls) {
  calls.wr_start = calls.wr_abort = [](ibv_qp_ex* pair) { QueuePair::of(pair).batch.clear(); };
  calls.wr_complete = post_batch;
  calls.wr_send = [](ibv_qp_ex* pair) { add_to_batch(pair, IBV_WR_SEND, 0, 0); };
  calls.wr_rdma_write = [](ibv_qp_ex* pair, std::uint32_t key, std::uint64_t address) {
    add_to_batch(pair, IBV_WR_RDMA_WRITE, key, address);
  };
  calls.wr_rdma_read = [](ibv_qp_ex* pair, std::uint32_t key, std::uint64_t address) {
    add_to_batch(pair, IBV_WR_RDMA_READ, key, address);
  };
  calls.wr_set_sge = [](ibv_qp_ex* pair, std::uint32_t /*key*/, std::uint64_t address,
                        std::uint32_t bytes) {
    QueuePair::of(pair).batch.back().data = memory_at(address, bytes);
  };
  calls.wr_set_inline_data = [](ibv_qp_ex* pair, void* start, std::size_t bytes) {
    SendRequest& request = QueuePair::of(pair).batch.back();
    request.data = {static_cast<std::byte*>(start), bytes};
    request.flags |= IBV_SEND_INLINE;
  };
}

ibv_qp* create_extended_pair(ibv_context* /*context*/, ibv_qp_init_attr_ex* wanted) {
  constexpr std::uint64_t kSupported =
      IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_READ;
  if ((wanted->send_ops_flags & ~kSupported) == 0)  // It begins as the plain structure does.
    return ibv_create_qp(wanted->pd, reinterpret_cast<ibv_qp_init_attr*>(wanted));
  errno = EOPNOTSUPP;
  return nullptr;
}

}  // namespace

void add_queue_calls(OpenDevice& device) {
  device.context.ops.post_send = post_list<ibv_send_wr>;
  device.context.ops.post_recv = post_list<ibv_recv_wr>;
  device.context.ops.poll_cq = poll_queue;
  device.create_qp_ex = create_extended_pair;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are clearer.
extern "C" {

ibv_cq* ibv_create_cq(ibv_context* context, int entries, void* user, ibv_comp_channel* /*channel*/,
                      int /*vector*/) {
  return made_or_null([&]() -> ibv_cq* {
    auto* const queue = new CompletionQueue{{}, LockedMemory(std::size_t{64} * (entries + 1)), {}};
    queue->context = context;
    queue->cq_context = user;
    queue->cqe = entries;
    return queue;
  });
}

int ibv_destroy_cq(ibv_cq* queue) {
  const auto held = Engine::instance().lock();
  for (const QueuePair& pair : Engine::instance().pairs) {
    if (pair.qp_base.send_cq == queue || pair.qp_base.recv_cq == queue) return EBUSY;
  }
  delete static_cast<CompletionQueue*>(queue);
  return 0;
}

ibv_qp* ibv_create_qp(ibv_pd* domain, ibv_qp_init_attr* wanted) {
  return made_or_null([&] {
    if (wanted->qp_type != IBV_QPT_RC || wanted->srq != nullptr)
      throw std::system_error(EOPNOTSUPP, std::generic_category());
    const auto held = Engine::instance().lock();
    QueuePair& pair = Engine::instance().pairs.emplace_back(domain, *wanted);
    add_batch_calls(pair);
    return &pair.qp_base;
  });
}

ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp* pair) { return &QueuePair::of(pair); }

int ibv_modify_qp(ibv_qp* handle, ibv_qp_attr* wanted, int mask) {
  const auto held = Engine::instance().lock();
  QueuePair& pair = QueuePair::of(handle);
  const int error = pair.modify(*wanted, mask);
  Engine::instance().attend_to(pair);
  if (error != 0) errno = error;
  return error;
}

int ibv_query_qp(ibv_qp* handle, ibv_qp_attr* now, int /*mask*/, ibv_qp_init_attr* initial) {
  const auto held = Engine::instance().lock();
  *now = QueuePair::of(handle).attributes();
  *initial = QueuePair::of(handle).initial_attributes();
  return 0;
}

int ibv_destroy_qp(ibv_qp* pair) {
  const auto held = Engine::instance().lock();
  Engine::instance().remove(QueuePair::of(pair));
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace rankdrill::vgpu::verbs
