// The switches that join the nodes' adapters, and how a process finds any port on them. Each leaf
// switch serves a run of nodes, and has one uplink to a spine.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu {

inline constexpr double kFullPortGbps = 200;
// A link really carries its rate divided by this, which two cores can copy.
inline constexpr double kLinkScale = 40;

inline constexpr int kMostLeaves = 32, kMostAdaptersOnALeaf = 32;

struct Uplink {
  // What other traffic leaves of it. With 0 there is none, and it is as fast as all its adapters.
  int spare_gbps = 0;
  PortCounters counters;  // At the leaf's end, of the nodes' own traffic.
  LinkSchedule schedule;
};

// One file for the whole cluster. It is in a folder that every node mounts, beside each one's
// state.
struct FabricState {
  int nodes = 0;
  int nodes_per_leaf = 1;
  bool has_subnet_manager = true;  // It runs on node 0.
  std::int64_t built_at_ns = 0;
  std::array<Uplink, kMostLeaves> uplinks;

  int leaves() const { return (nodes + nodes_per_leaf - 1) / nodes_per_leaf; }

  // These two are for a node that has a fabric. They throw std::system_error if a file is missing.
  static FabricState& of_this_cluster();
  static NodeState& node(int index);
};

// Paths within a node.
std::string switches_file();
std::string state_file_of(int node);
std::string sysfs_folder_of(int node);
std::string sockets_folder();

// An adapter of some node, and so its one port.
struct Port {
  int node = 0, index = 0;

  static Port of_this_node(int index) { return {NodeState::of_this_node().index, index}; }
  static std::optional<Port> with_lid(int lid);
  // A RoCE port, by its IPv4 address in host order.
  static std::optional<Port> with_address(std::uint32_t address);

  Adapter& adapter() const { return FabricState::node(node).adapters.at(index); }
  int leaf() const { return node / FabricState::of_this_cluster().nodes_per_leaf; }

  std::string name() const;    // "mlx5_0".
  std::string bus_id() const;  // "00a1:40:00.0".
  int lid() const;
  std::uint64_t guid() const;
  // No interface has it, so no packet can be sent to it. It is only for RoCE's table of GIDs.
  std::uint32_t address() const;

  bool operator==(const Port&) const = default;
};

inline constexpr int kSpineLid = 2, kFirstLeafLid = 3;
inline constexpr unsigned kFirstAdapterBus = 0x40;

std::int64_t steady_ns();

}  // namespace rankdrill::vgpu
