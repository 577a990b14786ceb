// What a port reads as, from its node's state. Verbs, /sys and management datagrams all give these,
// so that no two tools can disagree.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::vgpu {

inline constexpr const char* kFirmwareVersion = "20.39.1002";
inline constexpr const char* kBoardId = "MT_0000000223";
inline constexpr std::uint32_t kMellanoxOui = 0x2c9, kConnectX6 = 4123;
inline constexpr std::uint64_t kLinkLocalPrefix = 0xfe80ULL << 48U;

enum class PhysicalState { kPolling = 2, kDisabled = 3, kLinkUp = 5 };

struct SpeedInfo {
  std::string_view name;
  double lane_gbps;
  std::uint8_t verbs_code;
};
SpeedInfo info_of(LaneSpeed speed);

struct PortReadings {
  PortState state;
  PhysicalState physical_state;
  int lanes;
  LaneSpeed speed;
  int lid, subnet_manager_lid;
  std::uint32_t capabilities;

  double gbps() const { return lanes * info_of(speed).lane_gbps; }
  // As verbs and PortInfo both write it.
  std::uint8_t width_code() const { return lanes == 1 ? 1 : lanes == 2 ? 16 : 2; }
};

PortState state_of(const Adapter& adapter);
PortReadings readings_of(const NodeState& node, int adapter);
inline PortReadings readings_of(Port port) {
  return readings_of(FabricState::node(port.node), port.index);
}

struct Gid {
  std::uint64_t prefix, interface;
  bool is_roce_v2;
};
inline constexpr int kGidTableSize = 8;
// Nothing for an empty entry. As mlx5 does, RoCE has a link-local GID at 0 and 1 and its IPv4
// address at 2 and 3, each first for RoCE v1 and then for v2.
std::optional<Gid> gid_of(Fabric fabric, Port port, int entry);

}  // namespace rankdrill::vgpu
