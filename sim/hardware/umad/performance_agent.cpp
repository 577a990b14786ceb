#include <array>
#include <atomic>

#include "sim/hardware/fabric/sysfs.h"
#include "sim/hardware/umad/datagram.h"

namespace rankdrill::vgpu::umad {
namespace {

enum PerformanceAttribute {
  kClassPortInfo = 0x1,
  kPortCounters = 0x12,
  kPortCountersExtended = 0x1d
};
constexpr Field kPortSelect = {8, 8};

struct Counter {
  std::int64_t PortCounters::*value;
  int unit;
  Field field;
  unsigned select_bit;  // A reset names its counters by these.
};

// The counters that are not here never move.
constexpr std::array<Counter, 7> kCounters = {{
    {&PortCounters::symbol_errors, 1, {32, 16}, 31},
    {&PortCounters::link_downs, 1, {56, 8}, 29},
    {&PortCounters::sent_bytes, 4, {192, 32}, 19},
    {&PortCounters::received_bytes, 4, {224, 32}, 18},
    {&PortCounters::sent_packets, 1, {256, 32}, 17},
    {&PortCounters::received_packets, 1, {288, 32}, 16},
    {&PortCounters::wait_ticks, 1, {320, 32}, 151},
}};
constexpr std::array<Counter, 9> kExtendedCounters = {{
    {&PortCounters::sent_bytes, 4, {64, 64}, 31},
    {&PortCounters::received_bytes, 4, {128, 64}, 30},
    {&PortCounters::sent_packets, 1, {192, 64}, 29},
    {&PortCounters::received_packets, 1, {256, 64}, 28},
    {&PortCounters::sent_packets, 1, {320, 64}, 27},  // All are unicast.
    {&PortCounters::received_packets, 1, {384, 64}, 26},
    {&PortCounters::symbol_errors, 1, {576, 64}, 63},
    {&PortCounters::link_downs, 1, {704, 64}, 61},
    {&PortCounters::wait_ticks, 1, {1344, 64}, 51},
}};

void reset_counters(const Place& place, std::span<const Counter> counters, const Bits& request) {
  PortCounters* const kept = place.kept_counters();
  if (kept == nullptr) return;
  for (const Counter& each : counters) {
    if (request.get({each.select_bit, 1}) != 0) std::atomic_ref(kept->*each.value) = 0;
  }
}

Status answer_with_counters(const Query& query, std::span<const Counter> counters) {
  const auto number = static_cast<int>(query.data.get(kPortSelect));
  if (number > query.entry.ports()) return kInvalidValue;
  const Place place =
      query.entry.kind == Place::kAdapter ? query.entry : query.entry.at_port(number);
  if (query.sets) reset_counters(place, counters, query.data);
  if (const std::optional<Port> owner = place.link_owner())
    SysfsFolder(owner->node).write_counters(owner->index);
  query.data.clear();
  query.data.set(kPortSelect, number);
  const PortCounters now = place.counters();
  for (const Counter& each : counters) query.data.set(each.field, now.*each.value / each.unit);
  return kAnswered;
}

}  // namespace

Status answer_as_performance_agent(const Query& query) {
  if (query.attribute == kPortCounters) return answer_with_counters(query, kCounters);
  if (query.attribute == kPortCountersExtended)
    return answer_with_counters(query, kExtendedCounters);
  if (query.attribute != kClassPortInfo) return kUnsupportedAttribute;
  constexpr std::uint64_t kHasWideCountersAndXmitWait = 0x1200;
  constexpr std::uint64_t kHasWideErrorCounters = 0x2;
  query.data.clear();
  query.data.set({0, 16}, 0x0101);  // The versions.
  query.data.set({16, 16}, kHasWideCountersAndXmitWait);
  query.data.set({32, 27}, kHasWideErrorCounters);
  return kAnswered;
}

}  // namespace rankdrill::vgpu::umad
