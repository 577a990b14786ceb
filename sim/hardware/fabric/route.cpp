#include "sim/hardware/fabric/route.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "sim/hardware/fabric/port_changes.h"
#include "sim/hardware/fabric/port_readings.h"

namespace rankdrill::vgpu {
namespace {

constexpr std::int64_t kMtuBytes = 4096;
constexpr std::int64_t kBytesPerSymbolError = 256 << 10U;  // On a damaged cable.
constexpr double kTickNs = 4;
constexpr double kOtherTrafficHeadStartNs = 10e9;  // It began before the job did.

// A link that is down for a moment keeps the rate that it will come back at.
double trained_gbps(Port port) {
  const AdapterCondition& condition = port.adapter().condition;
  return condition.lanes * info_of(condition.speed).lane_gbps;
}

Uplink& uplink_of(int leaf) { return FabricState::of_this_cluster().uplinks.at(leaf); }

double full_uplink_gbps() {
  return kFullPortGbps * FabricState::of_this_cluster().nodes_per_leaf *
         NodeState::of_this_node().adapter_count;
}

double usable_gbps(const Uplink& uplink) {
  return uplink.spare_gbps > 0 ? uplink.spare_gbps : full_uplink_gbps();
}

double crossing_ns(std::int64_t bytes, double gbps) {
  return 8 * static_cast<double>(bytes) / gbps * kLinkScale;
}

std::int64_t take_link(std::int64_t& taken_until_ns, double gbps, std::int64_t bytes,
                       std::int64_t ready_ns) {
  const std::atomic_ref taken(taken_until_ns);
  for (std::int64_t seen = taken;;) {
    const std::int64_t end = std::max(seen, ready_ns) + std::llround(crossing_ns(bytes, gbps));
    if (taken.compare_exchange_weak(seen, end)) return end;
  }
}

void count_packets(PortCounters& sender, PortCounters& receiver, std::int64_t bytes) {
  const std::int64_t packets = std::max<std::int64_t>(1, (bytes + kMtuBytes - 1) / kMtuBytes);
  std::atomic_ref(sender.sent_bytes) += bytes;
  std::atomic_ref(sender.sent_packets) += packets;
  std::atomic_ref(receiver.received_bytes) += bytes;
  std::atomic_ref(receiver.received_packets) += packets;
}

// A slower link further on holds a sender back, since the fabric drops nothing. RoCE does that with
// pause frames, which these counters do not show.
void count_wait(PortCounters& sender, double own_gbps, double route_gbps, std::int64_t bytes) {
  if (NodeState::of_this_node().fabric != Fabric::kInfiniBand) return;
  const double waited_ns = crossing_ns(bytes, route_gbps) - crossing_ns(bytes, own_gbps);
  std::atomic_ref(sender.wait_ticks) += std::llround(waited_ns / kTickNs);
}

void count_symbol_errors(Adapter& receiver, std::int64_t bytes) {
  if (!receiver.condition.has_damaged_cable) return;
  const std::int64_t total = receiver.counters.received_bytes;
  std::atomic_ref(receiver.counters.symbol_errors) +=
      total / kBytesPerSymbolError -
      std::max<std::int64_t>(0, total - bytes) / kBytesPerSymbolError;
}

// Only for a port of this node, since it has the kernel log in which a flap is recorded.
void wear_cable(Port port, std::int64_t bytes) {
  const std::int64_t limit = std::int64_t{1024} * port.adapter().condition.flap_after_kib;
  if (limit == 0 || port.node != NodeState::of_this_node().index) return;
  if (std::atomic_ref(port.adapter().bytes_since_flap).fetch_add(bytes) + bytes < limit) return;
  announce_if_changed(port);
  change_adapter(port, [limit](Adapter& adapter) {
    if (adapter.bytes_since_flap < limit) return;  // Another process has seen to it.
    std::atomic_ref(adapter.bytes_since_flap) = 0;
    adapter.down_until_ns = steady_ns() + std::int64_t{1'000'000} * adapter.condition.flap_ms;
    adapter.downtime_ms += adapter.condition.flap_ms;
  });
}

}  // namespace

bool Route::is_up() const {
  return state_of(from.adapter()) == PortState::kActive &&
         state_of(to.adapter()) == PortState::kActive;
}

double Route::gbps() const {
  if (from == to) return kFullPortGbps;
  const double ends = std::min(trained_gbps(from), trained_gbps(to));
  if (from.leaf() == to.leaf()) return ends;
  return std::min({ends, usable_gbps(uplink_of(from.leaf())), usable_gbps(uplink_of(to.leaf()))});
}

std::int64_t Route::reserve(std::int64_t bytes, std::int64_t ready_ns) const {
  // An adapter turns a packet to itself round before its port.
  if (from == to) return ready_ns + std::llround(crossing_ns(bytes, kFullPortGbps));
  const std::int64_t end =
      std::max(take_link(from.adapter().schedule.out_ns, trained_gbps(from), bytes, ready_ns),
               take_link(to.adapter().schedule.in_ns, trained_gbps(to), bytes, ready_ns));
  if (from.leaf() == to.leaf()) return end;
  Uplink& up = uplink_of(from.leaf());
  Uplink& down = uplink_of(to.leaf());
  return std::max({end, take_link(up.schedule.out_ns, usable_gbps(up), bytes, ready_ns),
                   take_link(down.schedule.in_ns, usable_gbps(down), bytes, ready_ns)});
}

void Route::count(std::int64_t bytes) const {
  if (from == to) return;
  PortCounters& sender = from.adapter().counters;
  count_packets(sender, to.adapter().counters, bytes);
  count_wait(sender, trained_gbps(from), gbps(), bytes);
  if (from.leaf() != to.leaf()) {
    Uplink& up = uplink_of(from.leaf());
    count_packets(up.counters, uplink_of(to.leaf()).counters, bytes);
    count_wait(up.counters, std::min(trained_gbps(from), usable_gbps(up)), gbps(), bytes);
  }
  count_symbol_errors(to.adapter(), bytes);
  wear_cable(from, bytes);
}

PortCounters uplink_counters(int leaf) {
  const Uplink& uplink = uplink_of(leaf);
  const double elapsed_ns =
      kOtherTrafficHeadStartNs +
      static_cast<double>(steady_ns() - FabricState::of_this_cluster().built_at_ns);
  const double other_gbps = std::max(0.0, full_uplink_gbps() - usable_gbps(uplink));
  PortCounters counters = uplink.counters;
  if (other_gbps > 0)
    count_packets(counters, counters, std::llround(elapsed_ns * other_gbps / kLinkScale / 8));
  return counters;
}

}  // namespace rankdrill::vgpu
