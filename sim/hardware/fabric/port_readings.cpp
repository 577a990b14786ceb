#include "sim/hardware/fabric/port_readings.h"

namespace rankdrill::vgpu {

SpeedInfo info_of(LaneSpeed speed) {
  constexpr std::array<SpeedInfo, 5> kSpeeds = {
      {{"SDR", 2.5, 1}, {"QDR", 10, 4}, {"FDR", 14, 16}, {"EDR", 25, 32}, {"HDR", 50, 64}}};
  return kSpeeds.at(static_cast<int>(speed));
}

PortState state_of(const Adapter& adapter) {
  const AdapterCondition& condition = adapter.condition;
  if (condition.has_failed || !condition.has_signal || !condition.is_enabled ||
      steady_ns() < adapter.down_until_ns)
    return PortState::kDown;
  return condition.is_configured ? PortState::kActive : PortState::kInitializing;
}

PortReadings readings_of(const NodeState& node, int adapter) {
  constexpr int kNoLid = 0xffff;
  constexpr std::uint32_t kInfiniBandCapabilities = 0xa651e848;
  constexpr std::uint32_t kRoceCapabilities = 0x00010000;
  const Adapter& own = node.adapters.at(adapter);
  PortReadings now{.state = state_of(own),
                   .physical_state = PhysicalState::kLinkUp,
                   .lanes = own.condition.lanes,
                   .speed = own.condition.speed,
                   .lid = 0,
                   .subnet_manager_lid = 0,
                   .capabilities = kRoceCapabilities};
  const bool is_infiniband = node.fabric == Fabric::kInfiniBand;
  if (is_infiniband) {
    now.lid = own.has_lid ? Port{node.index, adapter}.lid() : kNoLid;
    now.subnet_manager_lid = own.has_lid ? Port{}.lid() : 0;
    now.capabilities = kInfiniBandCapabilities;
  }
  if (now.state == PortState::kDown) {
    const bool looks_for_a_peer = is_infiniband && own.condition.is_enabled;
    now.physical_state = looks_for_a_peer ? PhysicalState::kPolling : PhysicalState::kDisabled;
    now.lanes = 4;
    now.speed = is_infiniband ? LaneSpeed::kSdr : LaneSpeed::kQdr;
  }
  return now;
}

std::optional<Gid> gid_of(Fabric fabric, Port port, int entry) {
  constexpr std::uint64_t kMappedIpv4 = 0xffffULL << 32U;
  if (entry < 0 || entry >= (fabric == Fabric::kRoce ? 4 : 1)) return std::nullopt;
  const bool is_v2 = entry % 2 == 1;
  return entry < 2 ? Gid{kLinkLocalPrefix, port.guid(), is_v2}
                   : Gid{0, kMappedIpv4 | port.address(), is_v2};
}

}  // namespace rankdrill::vgpu
