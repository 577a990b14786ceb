// An RDMA adapter with one port, as it is kept in its node's state. It stands for a ConnectX-6.
#pragma once

#include <cstdint>

namespace rankdrill::vgpu {

// The network that NCCL uses between nodes. With Ethernet a node has no adapter, and no NVLink.
enum class Fabric { kEthernet, kInfiniBand, kRoce };

inline constexpr int kAdaptersPerNode = 8;

// Of one lane: 2.5, 10, 14, 25 and 50 Gb/s.
enum class LaneSpeed { kSdr, kQdr, kFdr, kEdr, kHdr };

struct AdapterCondition {
  bool has_signal = true;     // Its cable and its port on the switch work.
  bool is_enabled = true;     // Nobody has switched its port off.
  bool is_configured = true;  // A subnet manager has set its port up since the link came up.
  bool has_failed = false;    // The driver has given the adapter up.
  // What the link has trained at. Only a damaged cable trains low a second time.
  bool has_damaged_cable = false;
  int lanes = 4;
  LaneSpeed speed = LaneSpeed::kHdr;
  // A loose cable loses the link for `flap_ms`, each time that it has carried this much.
  int flap_after_kib = 0, flap_ms = 0;

  // Its port is enabled, and its link goes down and comes up.
  void retrain() {
    is_enabled = true;
    is_configured = false;
    if (has_damaged_cable) return;
    lanes = AdapterCondition().lanes;
    speed = AdapterCondition().speed;
  }
};

// With the numbers that verbs and the subnet manager use. The first is for requests only.
enum class PortState { kUnchanged = 0, kDown = 1, kInitializing = 2, kActive = 4 };

// All are added to atomically, by whichever process moves the traffic.
struct PortCounters {
  std::int64_t sent_bytes = 0, received_bytes = 0, sent_packets = 0, received_packets = 0;
  std::int64_t wait_ticks = 0;  // It had something to send, and the next hop had no room.
  std::int64_t symbol_errors = 0, link_downs = 0;
};

// A link carries one packet at a time in each direction. These are the times, on the steady clock,
// until which it is taken.
struct LinkSchedule {
  std::int64_t out_ns = 0, in_ns = 0;
};

struct Adapter {
  AdapterCondition condition;
  bool has_lid = true;  // It keeps one after its link has gone down.
  // As /sys, the kernel log and its users' events last gave it, and how often that has changed.
  PortState announced = PortState::kActive;
  std::uint32_t announcements = 0;
  std::uint32_t last_pair_number = 0x100;

  PortCounters counters;
  std::int64_t ack_timeouts = 0, failed_requests = 0;
  LinkSchedule schedule;
  std::int64_t bytes_since_flap = 0, down_until_ns = 0, downtime_ms = 0;
};

}  // namespace rankdrill::vgpu
