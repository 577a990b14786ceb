#include "runner/workload/built_in/built_in.h"

#include <fmt/format.h>

#include <array>

#include "runner/hardware/registry.h"
#include "runner/machine/library_search.h"
#include "runner/workload/built_in/base_cache.h"
#include "runner/workload/event_monitor.h"
#include "runner/workload/job_environment.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr const char* kRuntimeFolder = "/opt/runtime";

// The rank program and the flags that say where things are in a node, as shell.
std::string job_invocation(const Hardware& hardware, const World& world, const std::string& root) {
  return fmt::format("{0}{1}/{2} --nccl {0}{3} \\\n  --data {0}{4} --checkpoints {0}{5}{6}", root,
                     node_path::kPrograms, hardware.job_program(), node_path::kNccl,
                     node_path::kData, node_path::kCheckpoints,
                     world.settings.starts_from_base()
                         ? fmt::format(" --base {}{}", root, node_path::kBaseModel)
                         : "");
}

// One rank is enough: replicas keep the same state, however many there are.
void leave_checkpoints(const Hardware& hardware, const Cluster& cluster, const EarlierRun& run) {
  const World& world = cluster.world();
  const std::string newest = fmt::format("step-{:06}.ckpt", run.steps);
  const std::array damage = {"truncate -s 8K ",
                             "dd if=/dev/zero bs=4k seek=9 count=1 conv=notrunc of=", "rm "};
  const std::string& root = cluster.host(world.master()).root;
  cluster.set_up(
      world.master(),
      fmt::format(
          "set -e; cd {0}\n"
          "printf 'steps = {1}\\ncheckpoint_every = {2}\\ninit_timeout_ms = 60000\\n' | cat {3} - "
          ">~/earlier.conf\n"
          "RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 MASTER_ADDR=localhost MASTER_PORT={4} {5} --config "
          "~/earlier.conf\n"
          "{6}{7}\n"
          "touch -d '1 hour ago' *.ckpt; rm ~/earlier.conf {8}/*",
          root + node_path::kCheckpoints, run.steps, run.steps / 2, root + node_path::kConfig,
          cluster.address_map().real(std::to_string(kEarlierRunPort)),
          job_invocation(hardware, world, root), damage.at(run.newest), newest,
          root + node_path::kRecords));
}

class BuiltIn final : public Workload {
 public:
  using Workload::Workload;

  WorkloadProfile profile() const override { return {}; }
  std::string text(const Hardware& hardware) const override {
    return fmt::format("NCCL {} on {}", spec().nccl.version, hardware.text().value_or("GPUs"));
  }
  Strings flags(const Hardware& /*hardware*/) const override {
    return {"--nccl=" + spec().nccl.library.string()};
  }

  // Pretrains the base model, if it is needed and missing.
  std::vector<HostFile> software(const World& world,
                                 const std::optional<NcclRelease>& second_nccl) const override {
    const NcclRelease& nccl = spec().nccl;
    std::vector<HostFile> shares = {{nccl.library, nccl_path(nccl.version)}};
    std::vector<fs::path> runtime = newer_runtime_beside(nccl.library);
    if (runtime.empty() && second_nccl) runtime = newer_runtime_beside(second_nccl->library);
    for (const fs::path& each : runtime) shares.push_back({each, kRuntimeFolder / each.filename()});
    if (world.settings.starts_from_base())
      shares.push_back({cached_base_model(world.settings), node_path::kBaseModel});
    return shares;
  }

  void install(const Hardware& /*hardware*/, const Installation& at) const override {
    JobEnv job_env{.variables = at.node.environment,
                   .most_data_mib = 1024 + at.world.settings.gpu_memory_mib};
    if (fs::exists(at.files.written + kRuntimeFolder)) {
      job_env.lines =
          fmt::format("export LD_LIBRARY_PATH={}{}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\n",
                      at.files.seen, kRuntimeFolder);
    }
    write_job_env(at, job_env);
    link_nccl(spec().nccl, at);
    write_file(at.files.file(node_path::kConfig), at.world.settings_on(at.node).to_text());
    write_file(at.files.file("/workspace/requirements.txt"),
               fmt::format("nccl=={}\n", spec().nccl.version));
  }

  std::string launch_script(const Hardware& hardware, const World& world, const Node& node,
                            const std::string& root) const override {
    return fmt::format(
        "#!/bin/sh\n"
        "# Starts one rank. Usage: launch.sh LOCAL_RANK [FLAG...]\n"
        ". {}\n{}"
        "export LOCAL_RANK=\"$1\" RANK=\"$((NODE_RANK * LOCAL_WORLD_SIZE + $1))\"\n"
        "shift\n"
        "exec {} --config {} \\\n  --gpu {} \"$@\"\n",
        root + node_path::kEnvironment,
        world.has_slurm() ? "[ $# -gt 0 ] || set -- \"$SLURM_LOCALID\"\n" : "",
        job_invocation(hardware, world, root), root + node_path::kConfig,
        node.ignores_local_rank ? "0" : "\"$LOCAL_RANK\"");
  }
  int processes_per_node(const World& world) const override { return world.layout.gpus_per_node; }

  void prepare(const Hardware& hardware, const Cluster& cluster) const override {
    if (const auto& run = cluster.world().earlier_run) leave_checkpoints(hardware, cluster, *run);
  }

  JobLaunch launch(const Hardware& hardware, const Cluster& cluster) const override {
    const World& world = cluster.world();
    JobLaunch launch{.grace = Milliseconds(world.settings.grace_ms),
                     .make_monitor = make_event_monitor};
    for (int rank = 0; rank < world.layout.world_size(); ++rank) {
      launch.processes.push_back({rank, 1, fmt::format("rank {}", rank),
                                  fmt::format("rank-{}.log", rank),
                                  rank_command(hardware, cluster, rank, "--supervised")});
    }
    return launch;
  }
};

}  // namespace

std::shared_ptr<const Workload> make_built_in(const WorkloadSpec& spec) {
  return std::make_shared<BuiltIn>(spec);
}

std::vector<WorkloadChoice> choose_built_in(const WorkloadRequest& request) {
  std::vector<WorkloadChoice> choices;
  for (const HardwareChoice& each : choose_hardware(request.device, request.hardware))
    choices.push_back({make_built_in({.nccl = each.nccl}), each.hardware, each.remark});
  return choices;
}

Command rank_command(const Hardware& hardware, const Cluster& cluster, int rank,
                     const std::string& flag) {
  const World& world = cluster.world();
  const Node& node = world.node_of(rank);
  Command command{{"/bin/sh", cluster.host(node).root + node_path::kLaunchScript,
                   std::to_string(world.local_rank(rank)), flag},
                  cluster.environment(node)};
  hardware.assign_gpu(world, rank, command);
  return command;
}

}  // namespace rankdrill
