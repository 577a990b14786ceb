// A mechanism is one way to change the World: a fault that breaks it, or a repair that a fix uses.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "faults/world.h"

namespace rankdrill::faults {

// Says which parameter is wrong, so that the scenario's reader can point at its line.
struct BadArgument : BadInput {
  BadArgument(std::string parameter, const std::string& message)
      : BadInput(message), parameter(std::move(parameter)) {}
  std::string parameter;
};

// A scenario's values for a mechanism's parameters. Every accessor throws BadArgument.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::string> values) : values_(std::move(values)) {}

  const std::string& text(const std::string& name) const;
  int integer(const std::string& name, int least, int most) const;
  int port(const std::string& name) const { return integer(name, 1, 65'535); }
  // The position of the value in `valid`.
  std::size_t choice(const std::string& name, const Strings& valid) const;
  // One of the job's nodes, loopback, or an address on the nodes' subnet: never a real host.
  const std::string& address(const std::string& name, const World& world) const;

  // The parameters "rank" and "step".
  int rank(const World& world) const { return integer("rank", 0, world.layout.world_size() - 1); }
  int step(const World& world) const { return integer("step", 1, world.settings.steps); }
  // The GPU of the rank that the parameter "rank" names, and its name, as "GPU 1 of node0".
  vgpu::GpuCondition& gpu(World& world) const;
  std::string gpu_name(const World& world) const;
  // The first that `rank` reads in `step`. A step beyond the first epoch is refused, since it comes
  // back to samples that have already been read.
  std::int64_t sample(const World& world) const;
  // The step for a sentence: "after step 3". Without metrics there are no steps to count.
  std::string when(const World& world) const {
    return world.job_offers(Capability::kMetrics) ? "after step " + text("step")
                                                  : "while the job ran";
  }
  // Lower-case letters, digits, hyphens, underscores and dots, starting with a letter.
  const std::string& word(const std::string& name, std::size_t longest) const;
  // The parameter "node": one node's name or, for nodes(), also "all".
  Node& node(World& world) const;
  std::vector<Node*> nodes(World& world) const;
  // The same for a sentence: "node1" or "every node".
  std::string where() const { return text("node") == "all" ? "every node" : text("node"); }
  // The parameter "verdict": "drop", "reset" or "prohibit".
  PortRule::Verdict verdict() const;
  // Changes the job's setting of this name to the parameter's value.
  void copy_to_setting(const std::string& name, World& world) const;

 private:
  std::map<std::string, std::string> values_;
};

// The parts of a fault's evidence that are not live. The debrief lists them.
struct Caveats {
  std::string_view modelled, staged;
};

// What a fault needs of the workload and the hardware. What it needs of the cluster follows from
// what it does to the nodes: see World::cluster_needs().
struct Needs {
  Capabilities usual;
  // For a fault that takes another form in a job that does not offer what `usual` asks of it.
  std::optional<Capabilities> fallback;

  Capabilities with(const WorkloadProfile& job) const {
    return job.offers.covers(usual & kWorkloadCapabilities) ? usual : fallback.value_or(usual);
  }
};

struct Fault {
  // Returns what it did, as a sentence for the debrief.
  using Apply = std::string(World& world, const Arguments& arguments);
  // For a fault that adds a Patch under its own name. It runs in the rank.
  using MakeHook = Hook(const HookRequest& request);

  std::string_view name;
  Strings parameters;  // All are required.
  Apply* apply;
  std::string_view summary;
  Needs needs;
  MakeHook* make_hook = nullptr;
  Caveats caveats;
};

struct Repair {
  using Apply = void(World& world, const Arguments& arguments);
  std::string_view name;
  Strings parameters;  // All are required.
  Apply* apply;
  std::string_view summary;
};

// Gives the GPU of the rank that the parameter "rank" names a flaw, which shows after
// "after_collectives". For a job that takes no settings, any number but 0 stands for the middle of
// its first steps. Returns the GPU's name, as "GPU 1 of node0".
std::string give_flaw(World& world, const Arguments& arguments, vgpu::Flaw flaw);

// These refuse a scenario whose `fabric`, or whose layout, leaves the fault nothing to act on.
void require_fabric(World& world);
void require_fabric(World& world, Fabric kind);
// A fabric, and a job that crosses it.
void require_traffic_between_nodes(World& world);

// Refuses a scenario that could run with no scheduler.
void require_slurm(const World& world);

// For a bug that is written for DDP. On the PyTorch job, it refuses any other parallelism.
void require_ddp(const World& world, const std::string& parameter);

// How a blocked connection looks, to finish a sentence: "are dropped without an answer".
std::string_view describe(PortRule::Verdict verdict);

const std::vector<Fault>& all_faults();
const std::vector<Repair>& all_repairs();

}  // namespace rankdrill::faults
