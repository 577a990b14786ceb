// A job and the nodes that it will run on. Faults and fixes edit this; runner/ then builds
// exactly what it says, and the job fails, or does not, by itself.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faults/node.h"
#include "faults/scheduler.h"
#include "faults/workload_profile.h"
#include "sim/hooks.h"
#include "sim/settings.h"
#include "sim/train/dataset.h"

namespace rankdrill {

using vgpu::Fabric;
// In the order of the enum, as --fabric, scenarios and run.json write them.
inline Strings fabric_names() { return {"ethernet", "infiniband", "roce"}; }
inline std::string name_of(Fabric fabric) { return fabric_names().at(static_cast<int>(fabric)); }

struct Layout {
  static constexpr int kMostNodes = 128, kMostGpusPerNode = 16, kMostRanks = 256;
  int nodes = 2;  // That the job takes.
  int gpus_per_node = 2;
  int spares = 0;                      // Nodes of the cluster that the job does not take.
  std::optional<Fabric> fabric;        // The user's choice. Without one, the scenario chooses.
  std::optional<Scheduler> scheduler;  // Likewise.

  int cluster_nodes() const { return nodes + spares; }
  int world_size() const { return nodes * gpus_per_node; }
  // Throws BadInput past the limits.
  void check() const;
};

// A change to the training code, which acts in one rank. The built-in job gets the hook of that
// name, and the PyTorch job the edit in the fault's .patch file.
struct Patch {
  int rank;
  HookRequest hook;
  int host_mib_per_step = 0;  // What it keeps, for the check that the machine has room.
};

// Sent to a rank while it runs, in place of a Patch, if the job has no hooks.
struct Signal {
  int rank;
  int number;
};

// A run before this one, which left two checkpoints on the master: at `steps`, and half way there.
struct EarlierRun {
  enum Newest { kCutOff, kGarbled, kRemoved };
  int steps;
  Newest newest;
};

// The adapters that every node has beside its Ethernet link, and the switches between them.
struct FabricPlan {
  Fabric kind = Fabric::kEthernet;
  // The drill is the same on Ethernet, and runs on that where no fabric can be built.
  bool is_optional = false;
  int adapters_per_node = 1;
  bool has_one_leaf = false;  // Otherwise the nodes are shared between two leaf switches, or more.
  bool has_subnet_manager = true;
  int spare_uplink_gbps = 0;  // What other traffic leaves of the first leaf's uplink. 0 is all.
};

struct World {
  // A job with nothing wrong. The seed picks its addresses, its port and its data.
  World(Layout layout, std::uint64_t seed);

  // The job's nodes, in the order of their ranks.
  std::vector<const Node*> job_nodes() const;
  const std::vector<int>& allocation() const { return allocation_; }  // Their indices.
  const Node& master() const { return node_of(0); }
  Node& master() { return node_of(0); }
  const Node& node_of(int rank) const { return nodes.at(index_for(rank)); }
  Node& node_of(int rank) { return nodes.at(index_for(rank)); }
  int local_rank(int rank) const { return rank % layout.gpus_per_node; }
  // The job's node after this one, in a ring. For a spare, the master.
  const Node& next_node(const Node& node) const;
  // The node of this index as it is when nothing is wrong with it.
  Node fresh_node(int index) const;
  // Under Slurm. It has no GPUs and is not among `nodes`, and its index follows theirs.
  Node login_node() const;

  bool has_fabric() const { return fabric.kind != Fabric::kEthernet; }
  bool has_slurm() const { return scheduler.kind == Scheduler::kSlurm; }
  // What these nodes' fabric adds to the capabilities of the platform that they are built on.
  Capabilities node_offers() const;
  bool job_offers(Capability capability) const { return workload.offers.has(capability); }
  // What a cluster must offer, for these nodes to be built on it.
  Capabilities cluster_needs() const;
  bool dials_a_vacant_address(const Node& node) const;
  bool needs_second_nccl() const;
  Settings settings_on(const Node& node) const;
  std::string hosts_file(const Node& node) const;

  // Puts the job on the nodes of these indices, with this many ranks on each. The first is the
  // master, and every other node becomes a spare. Slurm puts a job's nodes in its own order.
  void allocate(std::vector<int> indices, int gpus_per_node);
  void add_spare();
  // Multiplies every deadline, for a machine on which a healthy job is that much slower.
  void stretch_deadlines(int factor);
  // Leaves NCCL_DEBUG unset, as most sites do.
  void quieten_nccl();
  // Call it before any setting or fault.
  void set_workload(WorkloadProfile profile);
  // For a fault that is fitted to such a job. Nothing if the job has yet to be measured, which this
  // then asks for.
  std::optional<GpuUse> gpu_use(int rank);

  Layout layout;
  FabricPlan fabric;
  SchedulerPlan scheduler;
  Settings settings;
  std::vector<Node> nodes;  // The whole cluster, spares included.
  OddSamples odd_samples;
  std::vector<Patch> patches;
  std::optional<EarlierRun> earlier_run;
  std::optional<Interruption> interruption;
  int master_port;
  std::string unused_address;  // On the nodes' subnet.
  bool nccl_is_quiet = false;
  // The drill turns on what passes through sockets, so no faster network may carry it.
  bool needs_sockets = false;

  WorkloadProfile workload;
  bool needs_measuring = false;
  std::vector<Signal> signals;
  // A job without metrics has no modelled clock. An allocation this short runs out in its middle.
  int short_allocation_ms = 0;

 private:
  int index_for(int rank) const { return allocation_.at(rank / layout.gpus_per_node); }
  void give_ranks(Node& node) const;

  int first_host_;
  std::vector<int> allocation_;
};

// The /24 of each network. All are reserved for documentation.
inline constexpr std::array<std::string_view, 3> kNetworkPrefixes = {"192.0.2.", "198.51.100.",
                                                                     "203.0.113."};
inline constexpr std::string_view kSubnetPrefix = kNetworkPrefixes[0];

}  // namespace rankdrill
