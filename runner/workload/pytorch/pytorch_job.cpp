#include "runner/workload/pytorch/pytorch_job.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "runner/cluster/variables.h"
#include "runner/hardware/registry.h"
#include "runner/machine/frameworks.h"
#include "runner/machine/pytorch_wheels.h"
#include "runner/workload/command/interpreter.h"
#include "runner/workload/pytorch/fork_server.h"
#include "runner/workload/pytorch/framework_job.h"
#include "runner/workload/pytorch/node_install.h"
#include "runner/workload/pytorch/torchrun_monitor.h"
#include "sim/control.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

class PyTorchJob final : public Workload {
 public:
  using Workload::Workload;

  WorkloadProfile profile() const override {
    using enum Capability;
    const WorkloadProfile own{
        .offers = {kSettings, kHooks, kMetrics, kPyTorch, kInstalledNccl, kSelfContained},
        .logs = "torchrun.log",
        .scenario_key = "pytorch",
        // PyTorch's allocator takes memory in blocks of 2 and 20 MiB, and NCCL's buffers count.
        .settings = {{"gpu_memory_mib", "80"}},
        .cuda_major =
            spec().pytorch ? spec().pytorch->cuda_major : WorkloadProfile::kOldestCudaMajor};
    return spec().framework.empty() ? own : on_framework(own, spec().framework);
  }
  std::string text(const Hardware& hardware) const override {
    const std::string framework =
        spec().framework.empty() ? "" : framework_named(spec().framework).title + ", ";
    return fmt::format("{}PyTorch {} and NCCL {} on {}", framework, pytorch().version,
                       spec().nccl.version, hardware.text().value_or("GPUs"));
  }
  int mib_per_rank() const override { return 200; }
  Strings flags(const Hardware& /*hardware*/) const override {
    Strings all = {"--workload=" + name(), "--python=" + pytorch().python.string()};
    if (!spec().framework.empty()) all.push_back("--framework=" + spec().framework);
    if (spec().preloads_nccl) all.push_back("--nccl=" + spec().nccl.library.string());
    return all;
  }

  std::vector<HostFile> software(const World& world,
                                 const std::optional<NcclRelease>& /*second_nccl*/) const override {
    if (!spec().framework.empty()) check_for_framework(spec().framework, world);
    return pytorch_software(spec(), world);
  }
  void install(const Hardware& /*hardware*/, const Installation& at) const override {
    install_pytorch_job(spec(), at);
  }
  std::string launch_script(const Hardware& /*hardware*/, const World& world, const Node& node,
                            const std::string& root) const override {
    return torchrun_script(spec(), world, node, root);
  }

  void add_variables(const Hardware& hardware, const Cluster& cluster, const Node& node,
                     Environment& environment) const override {
    const std::string& root = cluster.host(node).root;
    hardware.add_framework_variables(cluster, node, environment);
    add_pytorch_import_variables(environment);
    put_first(environment["PATH"], pytorch().python.parent_path());
    put_first(environment["PATH"], root + node_path::kCommandTools);
    if (!root.empty()) environment["TMPDIR"] = root + "/tmp";
    if (cluster.descriptors().contains(kForkServerDescriptor))
      environment[kForkServerVariable] = std::to_string(kForkServerDescriptor);
  }
  // A process can be forked into a node only if all that makes the node is its namespaces.
  std::map<int, int> descriptors(const Hardware& hardware, const Cluster& cluster) const override {
    if (!cluster.offers().has(Capability::kNamespaces)) return {};
    return {{kForkServerDescriptor, fork_server_socket(spec(), hardware)}};
  }
  void share_with(const Hardware& hardware, Command& rankdrill) const override {
    share_fork_server(spec(), hardware, rankdrill);
  }

  void prepare(const Hardware& /*hardware*/, const Cluster& cluster) const override {
    if (const auto& run = cluster.world().earlier_run) leave_pytorch_checkpoints(cluster, *run);
  }

  JobLaunch launch(const Hardware& /*hardware*/, const Cluster& cluster) const override {
    const World& world = cluster.world();
    JobLaunch launch{.grace = Milliseconds(world.settings.grace_ms),
                     .make_monitor = make_torchrun_monitor};
    for (const Node* node : world.job_nodes()) {
      Environment environment = cluster.environment(*node);
      environment["JOB_MONITOR_FD"] = std::to_string(kControlDescriptor);
      launch.processes.push_back({node->first_rank,
                                  world.layout.gpus_per_node,
                                  "torchrun",
                                  "torchrun.log",
                                  {{"/bin/sh", cluster.host(*node).root + node_path::kLaunchScript},
                                   environment,
                                   cluster.descriptors()}});
    }
    return launch;
  }

 private:
  const PyTorch& pytorch() const { return spec().pytorch.value(); }
};

}  // namespace

std::shared_ptr<const Workload> make_pytorch_job(const WorkloadSpec& spec) {
  return std::make_shared<PyTorchJob>(spec);
}

std::vector<WorkloadChoice> choose_pytorch_job(const WorkloadRequest& request) {
  const std::optional<PyTorch> pytorch = default_pytorch(request.python);
  if (!pytorch)
    throw CannotRun("the workload 'pytorch' needs PyTorch, and none was found. " +
                    how_to_get_pytorch());
  if (!pytorch->nccl() || !pytorch->torchrun) {
    throw CannotRun(
        fmt::format("{} is not a stock CUDA wheel, with its NCCL and its torchrun beside it. {}",
                    pytorch->text(), how_to_get_pytorch()));
  }
  if (!request.framework.empty()) framework_named(request.framework).requirements(*pytorch);
  HardwareRequest hardware = request.hardware;
  if (!hardware.nccl) hardware.nccl = pytorch->nccl();
  std::vector<WorkloadChoice> choices;
  for (const HardwareChoice& each : choose_hardware(request.device, hardware)) {
    if (request.hardware.nccl) check_can_load(*pytorch, each.nccl.library);
    if (each.hardware->offers().has(Capability::kVirtualGpus)) build_bridge(*pytorch);
    const WorkloadSpec spec{.name = "pytorch",
                            .nccl = each.nccl,
                            .python = request.python,
                            .pytorch = pytorch,
                            .preloads_nccl = request.hardware.nccl.has_value(),
                            .framework = request.framework};
    choices.push_back({make_pytorch_job(spec), each.hardware, each.remark});
  }
  return choices;
}

}  // namespace rankdrill
