// The GPUs that a job runs on: what a node and a process need in order to use them. registry.cpp
// lists the kinds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/cluster/cluster.h"

namespace rankdrill {

// Plain data, from which the same hardware can be made again in another process.
struct HardwareSpec {
  std::string name = "virtual";  // As run.json's `device` gives it.
  int gpus = 0;                  // How many real ones a process sees, if that is known.
  Strings visible;               // For CUDA_VISIBLE_DEVICES. If empty, that is left as it is.
  bool shared = false;           // Something else may be using them.
  bool remote = false;           // They are on a scheduler's nodes, and not on this machine.
  bool required = false;         // The user asked for real ones, so having none is an error.
};

class Hardware {
 public:
  explicit Hardware(HardwareSpec spec) : spec_(std::move(spec)) {}
  virtual ~Hardware() = default;

  const HardwareSpec& spec() const { return spec_; }
  const std::string& name() const { return spec_.name; }
  virtual Capabilities offers() const = 0;
  // "the virtual GPU", "2 real GPUs", or nothing if rankdrill does not know.
  virtual std::optional<std::string> text() const = 0;
  // The flags that give another rankdrill the same.
  virtual Strings flags() const = 0;
  // By how much deadlines must be stretched for it.
  virtual int slowness() const { return 1; }

  // What a node needs.
  virtual void add_to(NodeRequest& /*request*/) const {}
  virtual void install(const World& world, const Node& node, const NodeFiles& files) const = 0;

  // What a process needs. These throw CannotRun if the node turns out to have no GPU.
  // For any shell on the node.
  virtual void add_variables(const Cluster& cluster, const Node& node,
                             Environment& environment) const = 0;
  // For a stock framework, which was not built with this hardware in mind.
  virtual void add_framework_variables(const Cluster& cluster, const Node& node,
                                       Environment& environment) const {
    add_variables(cluster, node, environment);
  }
  // Of those, the ones that matter as it is imported, for a process here that is in no node.
  virtual void add_import_variables(Environment& environment) const {
    add_host_variables(environment);
  }
  // What such a framework does differently here, as a sentence.
  virtual std::optional<std::string> framework_note() const { return std::nullopt; }

  // The built-in job's program for it, in the folder of helper programs.
  virtual std::string job_program() const { return "train"; }
  // Whether that program calls NVIDIA's own driver.
  virtual bool job_uses_driver() const { return false; }
  // Tells that program which GPU is this rank's, if it is not that of its local rank.
  virtual void assign_gpu(const World& /*world*/, int /*rank*/, Command& /*command*/) const {}
  // For running that program here, outside any node.
  virtual void add_host_variables(Environment& /*environment*/) const {}

 private:
  HardwareSpec spec_;
};

}  // namespace rankdrill
