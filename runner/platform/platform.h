// Where a drill runs: a workload, on some hardware, in a type of cluster.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runner/cluster/registry.h"
#include "runner/hardware/registry.h"
#include "runner/workload/registry.h"

namespace rankdrill {

// The flags that say where a job runs, and what the job is.
struct PlatformRequest {
  std::string device = "auto";
  std::string cluster = "auto";
  std::optional<fs::path> nccl;
  bool shares_gpus = false;
  SlurmRequest slurm;
  OwnCommand command;
  std::optional<fs::path> python;
  std::string workload = "auto";
  std::string framework;

  // The values that --workload, --device and --cluster take.
  static Strings workloads();
  static Strings devices();
  static Strings clusters();

  // These can be told before anything is chosen.
  WorkloadProfile workload_profile() const;
  bool has_local_nodes() const;
  // Whether the user has named neither a workload nor a command.
  bool leaves_workload_open() const { return workload == "auto" && command.words.empty(); }
};

// What Slurm on the nodes needs, beside its packages. A user's command sees the host's files, and
// with them a site's Slurm. Slurm would hand out real GPUs that are not the drill's.
inline constexpr Capabilities kOwnSlurmNeeds = {Capability::kSelfContained,
                                                Capability::kVirtualGpus, Capability::kNamespaces};

// Each part's default is the built-in job, on the virtual GPU, in a sandbox.
struct Platform {
  std::shared_ptr<const Workload> workload = make_workload();
  std::shared_ptr<const Hardware> hardware = make_hardware();
  std::shared_ptr<const ClusterType> cluster = make_cluster_type();
  std::string remark;  // On why `auto` chose as it did.
  // Where `auto` chose real GPUs, the same with the virtual GPU, for the drills that need it.
  std::shared_ptr<const Platform> fallback;
  // Where `auto` chose the PyTorch job, the built-in one, for the drills that PyTorch cannot run.
  std::shared_ptr<const Platform> other_workload;

  Capabilities offers() const {
    return workload->profile().offers | hardware->offers() | cluster->offers();
  }
  bool offers(Capability capability) const { return offers().has(capability); }

  // With what the nodes of this world add.
  Capabilities offers(const World& world) const;

  // "NCCL 2.28.9 on the virtual GPU, in sandbox nodes".
  std::string text() const;
  // The same for one run: "NCCL 2.28.9 on the virtual GPU, in sandbox nodes with InfiniBand".
  std::string text(const World& world) const;
  // The last arguments of a rankdrill that is to run on the same.
  Strings arguments() const;

  // Lets such a rankdrill use what this one has loaded for the workload.
  void share_with(Command& rankdrill) const;
  // Starts that loading now, so that the first job need not wait for it.
  void start_loading() const;

  // By how much to stretch deadlines: real GPUs start slowly, and so do many ranks on few cores.
  int slowness(Layout layout) const;
  // Throws CannotRun if this machine has too little for the job.
  void check_memory(const World& world) const;
  // Whether the world's fabric is optional, and cannot be had here.
  bool falls_back_to_ethernet(const World& world) const;
  // Whether the world has Slurm, and keeps it here. One that is optional is left out where it
  // cannot be had.
  bool runs_slurm(const World& world) const;
  // Throws CannotRun, which says how to get one.
  NcclRelease second_nccl() const;
};

// The name of the workload that `auto` prefers for playing.
const std::string& pytorch_workload();

// Tries what it chooses on this machine. Throws BadInput, and CannotRun, which says what is
// missing.
Platform choose_platform(const PlatformRequest& request);
// The same for playing, where `auto` is the PyTorch job if this machine can run it.
Platform choose_platform_to_play(const PlatformRequest& request);

}  // namespace rankdrill
