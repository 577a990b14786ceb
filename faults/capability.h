// What a drill can need of the place where it runs. A workload, hardware and a cluster each offer
// some of these, and code outside them asks for a capability, never for which one it has.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

namespace rankdrill {

enum class Capability {
  // Of a workload.
  kSettings,      // Its model, data and deadlines are as the scenario's settings say.
  kHooks,         // Its code and its launch script can be changed.
  kMetrics,       // Each rank reports its steps, its loss and its memory.
  kFlightRecord,  // Each rank keeps its stack and its last collectives where a tool can read them.
  kPyTorch,       // It is rankdrill's own script on stock PyTorch, so a fault can edit that script.
  kInstalledNccl,  // It loads the NCCL and the CUDA runtime that rankdrill puts on the node.
  kSelfContained,  // It needs none of the user's files or variables.

  // Of hardware.
  kVirtualGpus,  // The state of a GPU can be set, and its clock is modelled.
  kKnownGpus,    // rankdrill knows which GPUs the job uses.

  // Of a cluster.
  kNamespaces,       // Each node has its own network stack, processes and mounts.
  kSwitch,           // The switch between the nodes is rankdrill's.
  kPowerControl,     // A node can be unplugged or switched off.
  kPrivateVolumes,   // A node's volumes can be sized and filled.
  kVacantAddresses,  // An address on the nodes' subnet that no node has is safe to dial.
  kLocalNodes,       // The nodes share this machine's cores, memory and GPUs.
  kSlurm,            // Slurm has a record of the job, and its tools work on the nodes.

  // Of one run's nodes, by its World.
  kFabric,      // They have RDMA adapters, and NVLink.
  kInfiniBand,  // Those adapters are on InfiniBand, and so answer management datagrams.
  kOwnSlurm,    // They run Slurm's daemons for this job alone, and there is a login node.

  kCount
};

class Capabilities {
 public:
  constexpr Capabilities() = default;
  constexpr Capabilities(std::initializer_list<Capability> list) {
    for (const Capability each : list) bits_ |= 1U << static_cast<unsigned>(each);
  }

  constexpr bool has(Capability one) const { return covers({one}); }
  constexpr bool covers(Capabilities other) const { return (other.bits_ & ~bits_) == 0; }
  constexpr Capabilities operator|(Capabilities other) const { return of(bits_ | other.bits_); }
  constexpr Capabilities operator&(Capabilities other) const { return of(bits_ & other.bits_); }

 private:
  static constexpr Capabilities of(unsigned bits) {
    Capabilities set;
    set.bits_ = bits;
    return set;
  }

  unsigned bits_ = 0;
};

inline constexpr Capabilities kWorkloadCapabilities = {
    Capability::kSettings,     Capability::kHooks,         Capability::kMetrics,
    Capability::kFlightRecord, Capability::kInstalledNccl, Capability::kSelfContained,
    Capability::kPyTorch};

// The one comparison that says whether a drill runs somewhere.
constexpr std::optional<Capability> first_missing(Capabilities needs, Capabilities offers) {
  for (int number = 0; number < static_cast<int>(Capability::kCount); ++number) {
    const auto each = static_cast<Capability>(number);
    if (needs.has(each) && !offers.has(each)) return each;
  }
  return std::nullopt;
}

// To follow "it needs": "the virtual GPU".
std::string_view describe(Capability capability);

}  // namespace rankdrill
