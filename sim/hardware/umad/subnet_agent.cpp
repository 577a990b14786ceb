#include <array>

#include "sim/hardware/fabric/port_changes.h"
#include "sim/hardware/umad/datagram.h"

namespace rankdrill::vgpu::umad {
namespace {

enum SubnetAttribute {
  kNodeDescription = 0x10,
  kNodeInfo = 0x11,
  kSwitchInfo = 0x12,
  kPortInfo = 0x15,
  kSubnetManagerInfo = 0x20,
  kMellanoxPortInfo = 0xff90,
};
constexpr Field kPhysicalState = {264, 4};

void write_node_info(const Place& entry, const Bits& data) {
  constexpr std::uint64_t kQuantum = 0xd2f0;
  const bool is_switch = entry.kind != Place::kAdapter;
  data.set({0, 16}, 0x0101);  // The versions.
  data.set({16, 8}, is_switch ? 2 : 1);
  data.set({24, 8}, entry.ports());
  for (const unsigned system_node_or_port : {32, 96, 160})
    data.set({system_node_or_port, 64}, entry.guid());
  data.set({224, 16}, 1);  // Partitions.
  data.set({240, 16}, is_switch ? kQuantum : kConnectX6);
  data.set({288, 8}, entry.port);
  data.set({296, 24}, kMellanoxOui);
}

void write_port_info(const Place& place, int entry_port, const Bits& data) {
  constexpr std::uint64_t kAllWidths = 19;
  constexpr std::uint64_t kUpToQdr = 7;
  constexpr std::uint64_t kUpToHdr = 7;
  constexpr std::uint64_t kMtu4096 = 5;
  constexpr std::uint64_t kHas2xAndHdr = 0x30;
  // From FDR on, a speed is in a field of its own, and the first field says QDR.
  constexpr std::array<std::uint64_t, 5> kExtendedSpeeds = {0, 0, 1, 2, 4};
  const PortReadings now = place.readings();
  data.set({64, 64}, kLinkLocalPrefix);
  data.set({128, 16}, now.lid);
  data.set({144, 16}, now.subnet_manager_lid);
  data.set({160, 32}, now.capabilities);
  data.set({224, 8}, entry_port);
  data.set({232, 8}, kAllWidths);  // Enabled, and then supported and active.
  data.set({240, 8}, kAllWidths);
  data.set({248, 8}, now.width_code());
  data.set({256, 4}, kUpToQdr);  // Supported.
  data.set({260, 4}, static_cast<std::uint64_t>(now.state));
  data.set(kPhysicalState, static_cast<std::uint64_t>(now.physical_state));
  data.set({268, 4}, static_cast<std::uint64_t>(PhysicalState::kPolling));  // When it is down.
  data.set({280, 4}, now.speed == LaneSpeed::kSdr ? 1 : 4);
  data.set({284, 4}, kUpToQdr);  // Enabled.
  data.set({288, 4}, kMtu4096);  // The neighbour's, and then its own.
  data.set({332, 4}, kMtu4096);
  data.set({480, 16}, kHas2xAndHdr);
  data.set({496, 4}, kExtendedSpeeds.at(static_cast<int>(now.speed)));
  data.set({500, 4}, kUpToHdr);  // Supported, and then enabled.
  data.set({507, 5}, kUpToHdr);
}

// Of all that PortInfo can set, only the physical state of a link to an adapter can be changed.
Status set_port_info(const Place& place, const Bits& data) {
  const auto wanted = static_cast<PhysicalState>(data.get(kPhysicalState));
  const std::optional<Port> owner = place.link_owner();
  if (!owner || (wanted != PhysicalState::kPolling && wanted != PhysicalState::kDisabled))
    return kInvalidValue;
  if (wanted == PhysicalState::kPolling) {
    retrain(*owner);
  } else {
    change_adapter(*owner, [](Adapter& adapter) { adapter.condition.is_enabled = false; });
  }
  return kAnswered;
}

Status answer_about_port(const Query& query) {
  const Place& entry = query.entry;
  const int number = query.modifier & 0xff;
  if (number > entry.ports()) return kInvalidValue;
  const Place place = entry.kind == Place::kAdapter ? entry : entry.at_port(number);
  const Status status = query.sets ? set_port_info(place, query.data) : kAnswered;
  query.data.clear();
  write_port_info(place, entry.port, query.data);
  return status;
}

// For sminfo. The subnet manager is behind the first node's first adapter.
Status answer_about_manager(const Query& query) {
  constexpr std::uint64_t kMaster = 3;
  constexpr std::int64_t kSecondNs = 1'000'000'000;
  const FabricState& fabric = FabricState::of_this_cluster();
  if (!fabric.has_subnet_manager || query.entry.guid() != Port{}.guid())
    return kUnsupportedAttribute;
  query.data.set({0, 64}, query.entry.guid());
  // Its count of activity, which rises for as long as it lives.
  query.data.set({128, 32}, (steady_ns() - fabric.built_at_ns) / kSecondNs);
  query.data.set({164, 4}, kMaster);
  return kAnswered;
}

}  // namespace

Status answer_as_subnet_agent(const Query& query) {
  if (query.attribute == kPortInfo) return answer_about_port(query);
  if (query.sets) return kUnsupportedAttribute;
  query.data.clear();
  if (query.attribute == kSubnetManagerInfo) return answer_about_manager(query);
  if (query.attribute == kNodeDescription) {
    std::ranges::copy(query.entry.description(), query.data.bytes().begin());
  } else if (query.attribute == kNodeInfo) {
    write_node_info(query.entry, query.data);
  } else if (query.attribute != kMellanoxPortInfo &&
             (query.attribute != kSwitchInfo || query.entry.kind == Place::kAdapter)) {
    return kUnsupportedAttribute;
  }
  return kAnswered;
}

}  // namespace rankdrill::vgpu::umad
