#include "runner/workload/command/command.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/cluster/variables.h"
#include "runner/hardware/registry.h"
#include "runner/hardware/virtual_gpus.h"
#include "runner/machine/nccl_search.h"
#include "runner/workload/command/interpreter.h"
#include "runner/workload/command/output_monitor.h"
#include "runner/workload/job_environment.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

// torchrun looks at its workers every few seconds, and then has its own report to print.
constexpr Milliseconds kCommandGrace = std::chrono::seconds(8);
constexpr double kCommandDataMib = 8 * 1024;

bool has_virtual_gpus(const Hardware& hardware) {
  return hardware.offers().has(Capability::kVirtualGpus);
}

// That which the nodes put first on PATH, or null.
const PyTorch* pytorch_on_path(const WorkloadSpec& spec, bool is_virtual) {
  return spec.pytorch && (is_virtual || spec.python) ? &*spec.pytorch : nullptr;
}

std::string command_tool(const char* name) {
  return fmt::format("{}/{}", node_path::kCommandTools, name);
}

void install_pytorch(const PyTorch& pytorch, const NodeFiles& files) {
  // A virtual environment has both names, and through a link its Python would not find it.
  if (!fs::exists(pytorch.python.parent_path().parent_path() / "pyvenv.cfg")) {
    for (const char* name : {"python", "python3"}) files.link(command_tool(name), pytorch.python);
  }
  if (pytorch.torchrun) return files.link(command_tool("torchrun"), *pytorch.torchrun);
  write_file(files.file(command_tool("torchrun")),
             fmt::format("#!/bin/sh\nexec {} -m torch.distributed.run \"$@\"\n",
                         shell_quoted(pytorch.python.string())),
             0755);
}

// Has NCCL's plugins, UCX and libfabric take TCP, and not fail on a device that they cannot open.
void steer_off_fabrics(Environment& environment) {
  environment["NCCL_NET_PLUGIN"] = "none";
  environment["UCX_TLS"] = "^ib";
  environment["FI_PROVIDER"] = "tcp";
  environment.erase("UCX_NET_DEVICES");
}

class UserCommand final : public Workload {
 public:
  using Workload::Workload;

  WorkloadProfile profile() const override {
    return {.offers = {},
            .gpu_memory_mib = spec().command.gpu_memory_mib,
            .cuda_major = std::max(WorkloadProfile::kOldestCudaMajor,
                                   spec().pytorch ? spec().pytorch->cuda_major : 0)};
  }

  std::string text(const Hardware& hardware) const override {
    std::string text = fs::path(spec().command.words.at(0)).filename();
    if (const PyTorch* used = pytorch_on_path(spec(), has_virtual_gpus(hardware)))
      text += " with PyTorch " + used->version;
    if (const auto gpus = hardware.text()) text += " on " + *gpus;
    return text;
  }
  std::optional<std::string> note(const Hardware& hardware) const override {
    return hardware.framework_note();
  }

  Strings flags(const Hardware& hardware) const override {
    const OwnCommand& command = spec().command;
    Strings all;
    if (has_virtual_gpus(hardware))
      all.push_back(fmt::format("--gpu-memory-mib={}", command.gpu_memory_mib));
    if (spec().preloads_nccl) all.push_back("--nccl=" + spec().nccl.library.string());
    if (spec().python) all.push_back("--python=" + spec().python->string());
    if (command.fire_on) all.push_back("--fire-on=" + *command.fire_on);
    if (command.fire_after_seconds)
      all.push_back(fmt::format("--fire-after={}", *command.fire_after_seconds));
    all.insert(all.end(), {fmt::format("--hang-after={}", command.hang_after_seconds), "--"});
    all.insert(all.end(), command.words.begin(), command.words.end());
    return all;
  }

  std::vector<HostFile> software(const World& /*world*/,
                                 const std::optional<NcclRelease>& /*second_nccl*/) const override {
    if (spec().nccl.library.empty()) return {};
    return {{spec().nccl.library, nccl_path(spec().nccl.version)}};
  }

  void install(const Hardware& hardware, const Installation& at) const override {
    JobEnv job_env{.variables = at.node.environment, .most_data_mib = kCommandDataMib};
    if (job_env.variables.contains("NCCL_SOCKET_IFNAME"))
      job_env.variables["GLOO_SOCKET_IFNAME"] = job_env.variables["NCCL_SOCKET_IFNAME"];
    // A wheel finds its own NCCL by RPATH, which only a preloaded one comes before.
    if (const bool is_odd = at.node.nccl == Node::kAnotherRelease; is_odd || spec().preloads_nccl) {
      job_env.lines =
          fmt::format("export LD_PRELOAD=\"$LD_PRELOAD:{}{}\"\n", at.files.seen,
                      nccl_path((is_odd ? at.second_nccl.value() : spec().nccl).version));
    }
    write_job_env(at, job_env);

    if (has_virtual_gpus(hardware)) {
      for (const char* name : {"nvidia-smi", "gpu-summary", "gpu-test"})
        at.files.link(command_tool(name), at.files.seen + node_path::kPrograms + "/node-tool");
      if (!spec().nccl.library.empty()) link_nccl(spec().nccl, at);
    }
    if (const PyTorch* pytorch = pytorch_on_path(spec(), has_virtual_gpus(hardware)))
      install_pytorch(*pytorch, at.files);
  }

  std::string launch_script(const Hardware& /*hardware*/, const World& /*world*/,
                            const Node& /*node*/, const std::string& root) const override {
    return spec().command.launch_script(root);
  }

  void add_variables(const Hardware& hardware, const Cluster& cluster, const Node& node,
                     Environment& environment) const override {
    hardware.add_framework_variables(cluster, node, environment);
    const PyTorch* const pytorch = pytorch_on_path(spec(), has_virtual_gpus(hardware));
    if (pytorch == nullptr && !has_virtual_gpus(hardware)) return;
    std::string& path = environment.try_emplace("PATH", "/usr/bin:/bin").first->second;
    // With /usr/bin first, all that the user has put before it would be passed over.
    if (pytorch != nullptr && pytorch->python.parent_path() != "/usr/bin")
      put_first(path, pytorch->python.parent_path());
    put_first(path, cluster.host(node).root + node_path::kCommandTools);
  }

  JobLaunch launch(const Hardware& hardware, const Cluster& cluster) const override {
    const World& world = cluster.world();
    JobLaunch launch{.grace = kCommandGrace,
                     .make_monitor = [command = spec().command](Launcher& launcher) {
                       return make_output_monitor(launcher, command);
                     }};
    for (const Node* node : world.job_nodes()) {
      launch.processes.push_back({node->first_rank,
                                  world.layout.gpus_per_node,
                                  "the command",
                                  "command.log",
                                  {{"/bin/sh", cluster.host(*node).root + node_path::kLaunchScript},
                                   job_environment(hardware, cluster, *node)}});
    }
    return launch;
  }

 private:
  // Unlike a node's shell, the command inherits the user's variables.
  Environment job_environment(const Hardware& hardware, const Cluster& cluster,
                              const Node& node) const {
    Environment environment = cluster.nodes().job_environment(node);
    // The node's interface need not have the name that the site gives its own. To NCCL an empty
    // variable is an unset one, except that nccl.conf cannot set it.
    environment["NCCL_SOCKET_IFNAME"] = "";
    environment.erase("GLOO_SOCKET_IFNAME");
    // Nor do the site's settings for its own adapters fit the virtual ones.
    if (cluster.world().has_fabric()) {
      std::erase_if(environment, [](const auto& each) {
        return each.first.starts_with("NCCL_IB_") || each.first == "NCCL_NET";
      });
    }
    add_nccl_variables(hardware, cluster, node, environment);
    add_variables(hardware, cluster, node, environment);
    if (forces_sockets(hardware, cluster)) environment["NCCL_IB_DISABLE"] = "1";
    if (forces_sockets(hardware, cluster) || cluster.world().has_fabric())
      steer_off_fabrics(environment);
    return environment;
  }
};

// The virtual GPU must know the release of NCCL that the command will load.
void prepare_for_virtual_gpus(WorkloadSpec& spec, const std::optional<fs::path>& nccl) {
  spec.preloads_nccl = nccl.has_value();
  if (nccl) spec.nccl.library = named_nccl(*nccl);
  if (spec.pytorch) {
    build_bridge(*spec.pytorch);
    if (!nccl) spec.nccl.library = spec.pytorch->nccl().value_or("");
  }
  if (!spec.nccl.library.empty()) spec.nccl.version = virtual_nccl_version(spec.nccl.library);
}

}  // namespace

std::shared_ptr<const Workload> make_command(const WorkloadSpec& spec) {
  return std::make_shared<UserCommand>(spec);
}

std::vector<WorkloadChoice> choose_command(const WorkloadRequest& request) {
  const std::string& program = request.command.words.at(0);
  const bool is_virtual = request.device == "virtual";
  WorkloadSpec spec{.name = "command",
                    .command = request.command,
                    .python = request.python,
                    .pytorch = pytorch_for(program, request.python, is_virtual)};
  check_program(program, pytorch_on_path(spec, is_virtual), is_virtual);
  if (is_virtual) prepare_for_virtual_gpus(spec, request.hardware.nccl);
  return {{make_command(spec), choose_command_hardware(request.device, request.hardware)}};
}

}  // namespace rankdrill
