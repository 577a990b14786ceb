// One node of a World: its network, its software, its storage, its GPUs and what else runs there.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"
#include "sim/hardware/node_state.h"

namespace rankdrill {

// Decides the fate of new TCP connections between nodes, by destination port.
struct PortRule {
  enum Direction { kIncoming, kOutgoing };
  enum Verdict { kAccept, kDrop, kReset, kProhibit };
  Direction direction;
  int first_port, last_port;
  Verdict verdict;
};

// Every node has these, so that the mere presence of a firewall gives nothing away.
inline constexpr std::array<PortRule, 4> kSiteRules = {
    {{PortRule::kIncoming, 22, 22, PortRule::kAccept},
     {PortRule::kIncoming, 111, 111, PortRule::kDrop},
     {PortRule::kIncoming, 2375, 2376, PortRule::kReset},
     {PortRule::kOutgoing, 25, 25, PortRule::kProhibit}}};

// One of a node's interfaces, its cable and its port on a switch. A node's Nth link is on the Nth
// network, and each network has a switch of its own.
struct NetworkLink {
  static constexpr int kJumboMtu = 9000;
  int node_mtu = kJumboMtu, switch_mtu = kJumboMtu;
  int rate_mbit = 0;     // Shaped on the node. 0 is unlimited.
  int loss_percent = 0;  // Lost on the way to the switch, which no node can see directly.

  bool loses_packets() const { return switch_mtu != kJumboMtu || loss_percent > 0; }
};

// A process that is no part of the job, and is there before it starts.
struct ForeignProcess {
  enum Kind { kListener, kGpuHolder, kCpuCap, kModelHub };
  std::string name;
  Kind kind;
  int target;  // A port, a GPU or a local rank.
  // KiB of the GPU, the percentage of the time for which the rank may run, or the number of
  // downloads that the hub allows in an hour.
  int amount = 0;
};

// Happens to a node once every rank has finished `step`.
struct Outage {
  // The last two befall its first adapter.
  enum Kind { kCableOut, kPowerOff, kPortDies, kAdapterFails };
  Kind kind;
  int step;

  bool is_of_an_adapter() const { return kind == kPortDies || kind == kAdapterFails; }
};

struct Node {
  // Of a checkpoint volume that old runs fill.
  static constexpr int kSmallVolumeKib = 16 * 1024;
  // What /workspace/lib/libnccl.so.2 leads to.
  enum Nccl { kTheJobs, kNothing, kACutOffCopy, kAnotherRelease };

  static constexpr int kNoRank = -1;

  bool is_spare() const { return first_rank == kNoRank; }
  // The link that has `address`, over which the job meets.
  NetworkLink& first_link() { return links.at(0); }
  const NetworkLink& first_link() const { return links.at(0); }

  int index;  // In the cluster.
  std::string name;
  std::string address;
  int first_rank = kNoRank;
  bool is_drained = false;  // No job is to be put on it.
  bool has_docker_bridge = false;

  std::vector<NetworkLink> links = std::vector<NetworkLink>(1);
  std::vector<PortRule> firewall;       // The first rule that matches decides.
  std::set<std::string> unknown_hosts;  // Nodes that its hosts file leaves out.

  Environment environment;                          // Shared by the node's ranks.
  std::map<std::string, std::string> own_settings;  // Where its copy differs from the job's.
  Nccl nccl = kTheJobs;
  bool has_verbs_library = true;
  bool ignores_local_rank = false;  // Its launch script gives every rank GPU 0.
  std::optional<int> open_file_limit;
  std::optional<int> locked_memory_kib;

  std::set<std::string> absent_data;   // Files of the dataset that this node lacks.
  std::set<std::string> stalled_data;  // Those whose storage never answers.
  std::optional<int> shm_kib;
  std::optional<int> free_checkpoint_kib;  // Old runs fill the rest of the volume.

  int driver_cuda_version = vgpu::kCudaVersion;
  vgpu::DriverState driver;
  // Those that are not as new.
  std::map<int, vgpu::GpuCondition> gpus;
  std::map<int, vgpu::AdapterCondition> adapters;

  std::vector<ForeignProcess> foreign_processes;
  std::optional<Outage> outage;
  Strings kernel_history;  // Staged.
};

}  // namespace rankdrill
