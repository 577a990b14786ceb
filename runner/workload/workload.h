// What runs on the nodes: what is put on them, what is started, and how its progress is seen.
// registry.cpp lists the workloads.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runner/hardware/nccl_probe.h"
#include "runner/launcher/job_launch.h"
#include "runner/machine/pytorch.h"
#include "runner/workload/command/own_command.h"

namespace rankdrill {

// Plain data, from which the same workload can be made again in another process.
struct WorkloadSpec {
  std::string name = "built-in";
  NcclRelease nccl;  // Empty if a command's is not known.
  OwnCommand command;
  std::optional<fs::path> python;  // The value of --python.
  std::optional<PyTorch> pytorch;  // That which the job will import, as far as that can be told.
  bool preloads_nccl = false;      // `nccl` is not the one that the job would load by itself.
  std::string framework;           // The name of one that the PyTorch job runs on, or empty.
};

// One node, as the job is put on it.
struct Installation {
  const World& world;
  const Node& node;
  NodeFiles files;
  std::optional<NcclRelease> second_nccl;  // If any node is to have one.
};

class Workload {
 public:
  explicit Workload(WorkloadSpec spec) : spec_(std::move(spec)) {}
  virtual ~Workload() = default;

  const WorkloadSpec& spec() const { return spec_; }
  const std::string& name() const { return spec_.name; }
  // What it offers, and what else faults may know of it.
  virtual WorkloadProfile profile() const = 0;
  // "NCCL 2.28.9 on the virtual GPU".
  virtual std::string text(const Hardware& hardware) const = 0;
  // What it does differently on this hardware, as a sentence.
  virtual std::optional<std::string> note(const Hardware& /*hardware*/) const {
    return std::nullopt;
  }
  // By how much deadlines must be stretched for it, and what a rank needs beside its GPU.
  virtual int slowness() const { return 1; }
  virtual int mib_per_rank() const { return 40; }
  // The last arguments of another rankdrill that is to run the same.
  virtual Strings flags(const Hardware& hardware) const = 0;

  // What of the host's files its nodes need. Throws CannotRun.
  virtual std::vector<HostFile> software(const World& world,
                                         const std::optional<NcclRelease>& second_nccl) const = 0;
  // Writes job.env and all else that it needs but its launch script. This may run inside the node.
  virtual void install(const Hardware& hardware, const Installation& at) const = 0;
  // The text of launch.sh, for a node that keeps its files under `root`. Every process of the job
  // is started through it, so that a learner's edit there or in job.env takes effect.
  virtual std::string launch_script(const Hardware& hardware, const World& world, const Node& node,
                                    const std::string& root) const = 0;
  // How many processes of JobLaunch each node has.
  virtual int processes_per_node(const World& /*world*/) const { return 1; }
  // For a node's shell, so that the job and its tools can be run by hand.
  virtual void add_variables(const Hardware& /*hardware*/, const Cluster& /*cluster*/,
                             const Node& /*node*/, Environment& /*environment*/) const {}
  // What such a shell inherits, as in Command::descriptors.
  virtual std::map<int, int> descriptors(const Hardware& /*hardware*/,
                                         const Cluster& /*cluster*/) const {
    return {};
  }
  // Lets another rankdrill that is to run the same use what this one has loaded for it.
  virtual void share_with(const Hardware& /*hardware*/, Command& /*rankdrill*/) const {}
  // Once every node is ready. Throws CannotRun.
  virtual void prepare(const Hardware& /*hardware*/, const Cluster& /*cluster*/) const {}

  virtual JobLaunch launch(const Hardware& hardware, const Cluster& cluster) const = 0;

 private:
  WorkloadSpec spec_;
};

// What the user asks of the job.
struct WorkloadRequest {
  std::string device;
  HardwareRequest hardware;
  OwnCommand command;
  std::optional<fs::path> python;
  std::string framework;
};

struct WorkloadChoice {
  std::shared_ptr<const Workload> workload;
  std::shared_ptr<const Hardware> hardware;
  std::string remark;
};

}  // namespace rankdrill
