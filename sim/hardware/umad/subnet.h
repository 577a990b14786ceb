// The subnet as a management tool finds it: adapters, leaf switches and one spine, joined by ports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/hardware/fabric/port_readings.h"

namespace rankdrill::vgpu::umad {

// One port of one device. Port 0 of a switch is the switch itself.
struct Place {
  enum Kind { kAdapter, kLeaf, kSpine };

  Kind kind = kAdapter;
  int leaf = 0;  // For kLeaf.
  Port adapter;  // For kAdapter.
  int port = 1;

  // Where a datagram to this LID comes in, if it can get there from `own`.
  static std::optional<Place> reached_by_lid(Port own, int lid);

  Place at_port(int number) const { return {kind, leaf, adapter, number}; }
  // A switch has only those that are cabled. A leaf's last is its uplink.
  int ports() const;
  int lid() const;
  std::uint64_t guid() const;
  std::string description() const;

  // The other end of its cable, if it has one.
  std::optional<Place> peer() const;
  // The adapter at either end of its cable, which keeps the state of that link.
  std::optional<Port> link_owner() const;
  PortReadings readings() const;
  PortCounters counters() const;
  // Those of its link. They are kept once, so resetting them at one end resets the other's too.
  PortCounters* kept_counters() const;
};

}  // namespace rankdrill::vgpu::umad
