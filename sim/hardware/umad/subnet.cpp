#include "sim/hardware/umad/subnet.h"

#include <fmt/format.h>

#include <utility>

#include "sim/hardware/fabric/route.h"

namespace rankdrill::vgpu::umad {
namespace {

const FabricState& switches() { return FabricState::of_this_cluster(); }

int uplink_port() {
  return 1 + switches().nodes_per_leaf * NodeState::of_this_node().adapter_count;
}

Place leaf_port_of(Port adapter) {
  const int place = adapter.node % switches().nodes_per_leaf;
  return {.kind = Place::kLeaf,
          .leaf = adapter.leaf(),
          .port = 1 + place * NodeState::of_this_node().adapter_count + adapter.index};
}

PortCounters from_the_other_end(PortCounters counters) {
  std::swap(counters.sent_bytes, counters.received_bytes);
  std::swap(counters.sent_packets, counters.received_packets);
  counters.wait_ticks = 0;
  return counters;
}

}  // namespace

std::optional<Place> Place::reached_by_lid(Port own, int lid) {
  if (lid == readings_of(own).lid) return Place{.adapter = own};
  if (state_of(own.adapter()) != PortState::kActive) return std::nullopt;
  if (const std::optional<Port> other = Port::with_lid(lid)) {
    return state_of(other->adapter()) == PortState::kActive
               ? std::optional(Place{.adapter = *other})
               : std::nullopt;
  }
  if (lid == kSpineLid) return Place{.kind = kSpine, .port = 1 + own.leaf()};
  const int leaf = lid - kFirstLeafLid;
  if (leaf < 0 || leaf >= switches().leaves()) return std::nullopt;
  return leaf == own.leaf() ? leaf_port_of(own)
                            : Place{.kind = kLeaf, .leaf = leaf, .port = uplink_port()};
}

int Place::ports() const {
  return kind == kAdapter ? 1 : (kind == kSpine ? switches().leaves() : uplink_port());
}

int Place::lid() const {
  return kind == kAdapter ? readings_of(adapter).lid
                          : (kind == kSpine ? kSpineLid : kFirstLeafLid + leaf);
}

std::uint64_t Place::guid() const {
  return kind == kAdapter ? adapter.guid() : 0x02a1'0003'0100'0000ULL + 0x10ULL * lid();
}

std::string Place::description() const {
  if (kind == kAdapter) return fmt::format("node{} {}", adapter.node, adapter.name());
  return kind == kSpine ? "spine0" : fmt::format("leaf{}", leaf);
}

std::optional<Place> Place::peer() const {
  if (kind == kAdapter) return leaf_port_of(adapter);
  if (port == 0) return std::nullopt;
  if (kind == kSpine) return Place{.kind = kLeaf, .leaf = port - 1, .port = uplink_port()};
  if (port == uplink_port()) return Place{.kind = kSpine, .port = 1 + leaf};
  const int adapters = NodeState::of_this_node().adapter_count;
  const int node = leaf * switches().nodes_per_leaf + (port - 1) / adapters;
  if (node >= switches().nodes) return std::nullopt;
  return Place{.adapter = {node, (port - 1) % adapters}};
}

std::optional<Port> Place::link_owner() const {
  if (kind == kAdapter) return adapter;
  const std::optional<Place> other = peer();
  return other && other->kind == kAdapter ? std::optional(other->adapter) : std::nullopt;
}

PortReadings Place::readings() const {
  constexpr std::uint32_t kSwitchCapabilities = 0xe2504848;
  if (kind == kAdapter) return readings_of(adapter);
  PortReadings now{PortState::kActive, PhysicalState::kLinkUp, 4, LaneSpeed::kHdr, 0, 0, 0};
  if (const std::optional<Port> owner = link_owner()) {
    now = readings_of(*owner);
  } else if (port != 0 && !peer()) {
    now = {PortState::kDown, PhysicalState::kPolling, 4, LaneSpeed::kSdr, 0, 0, 0};
  }
  now.lid = port == 0 ? lid() : 0;
  now.subnet_manager_lid = port == 0 ? Port{}.lid() : 0;
  now.capabilities = port == 0 ? kSwitchCapabilities : 0;
  return now;
}

PortCounters Place::counters() const {
  if (kind == kAdapter) return adapter.adapter().counters;
  const std::optional<Place> other = peer();
  if (!other) return {};
  return other->kind == kSpine ? uplink_counters(leaf) : from_the_other_end(other->counters());
}

PortCounters* Place::kept_counters() const {
  if (const std::optional<Port> owner = link_owner()) return &owner->adapter().counters;
  if (!peer()) return nullptr;
  return &FabricState::of_this_cluster().uplinks.at(kind == kLeaf ? leaf : port - 1).counters;
}

}  // namespace rankdrill::vgpu::umad
