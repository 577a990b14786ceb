#include "runner/hardware/virtual_gpus.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.h"
#include "base/shared_file.h"
#include "runner/cluster/variables.h"
#include "runner/files/folders.h"
#include "runner/hardware/virtual_fabric.h"
#include "runner/machine/pytorch.h"
#include "runner/machine/resources.h"
#include "sim/hardware/clock_file.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

std::string virtual_driver_on(const Cluster& cluster, const Node& node) {
  return fmt::format("{}{}/{}", cluster.host(node).root, node_path::kPrograms, kDriverFolder);
}

void load_virtual_driver(const std::string& folder, Environment& environment) {
  put_first(environment["LD_LIBRARY_PATH"], folder);
  put_first(environment["LD_PRELOAD"], folder + "/libcuda.so.1");
  environment["VIRTUAL_GPU_CACHE"] = bridge_cache();
  environment["TORCH_COMPILE_DISABLE"] = "1";
  environment["TRITON_INTERPRET"] = "1";
}

vgpu::ClockSettings clock_settings(const World& world) {
  vgpu::ClockSettings clock{.launch_overhead_us = world.settings.launch_overhead_us,
                            .link_gbps = world.settings.link_gbps,
                            .counts_real_delays = world.settings.profile_real_delays};
  for (const Node* node : world.job_nodes()) {
    for (const auto& [index, condition] : node->gpus)
      clock.slowest_clock_percent =
          std::min(clock.slowest_clock_percent, condition.speed_percent());
  }
  return clock;
}

class VirtualGpus final : public Hardware {
 public:
  using Hardware::Hardware;

  Capabilities offers() const override {
    return {Capability::kVirtualGpus, Capability::kKnownGpus};
  }
  std::optional<std::string> text() const override { return "the virtual GPU"; }
  Strings flags() const override { return {"--device=virtual"}; }

  void install(const World& world, const Node& node, const NodeFiles& files) const override {
    vgpu::NodeState state{.driver_cuda_version = node.driver_cuda_version,
                          .count = world.layout.gpus_per_node,
                          .is_spare = node.is_spare(),
                          .index = node.index,
                          .driver = node.driver};
    for (vgpu::GpuState& gpu : state.gpus)
      gpu.capacity = static_cast<std::int64_t>(world.settings.gpu_memory_mib * (1U << 20U));
    for (const auto& [index, condition] : node.gpus) state.gpus.at(index).condition = condition;
    world.has_fabric() ? install_fabric(world, node, files, state)
                       : write_shared(files.file(node_path::kGpus), state);
    for (const char* name : {"all_reduce_perf", "dcgmi"}) {
      files.link(fmt::format("{}/{}", node_path::kTools, name),
                 files.seen + node_path::kPrograms + "/node-test");
    }
    // The built-in job models its own times, and a user's command gets the wall clock's.
    if (world.job_offers(Capability::kPyTorch))
      write_shared(files.file(vgpu::ClockFile::kPath), vgpu::ClockFile{clock_settings(world)});
  }

  // The built-in job finds the driver by itself. This is for a monitor such as gpustat.
  void add_variables(const Cluster& cluster, const Node& node,
                     Environment& environment) const override {
    put_first(environment["LD_LIBRARY_PATH"], virtual_driver_on(cluster, node));
  }

  void add_framework_variables(const Cluster& cluster, const Node& node,
                               Environment& environment) const override {
    load_virtual_driver(virtual_driver_on(cluster, node), environment);
    // What the user or Slurm has put there speaks of real GPUs.
    environment.erase("CUDA_VISIBLE_DEVICES");
    // A scheduler is asked for one core for each rank.
    const int cores_per_rank =
        spec().remote ? 1 : usable_cores() / cluster.world().layout.world_size();
    environment["OMP_NUM_THREADS"] = std::to_string(std::max(1, cores_per_rank));
    copy_variables(cluster.nodes().user_environment(node.index), environment, {"OMP_NUM_THREADS"});
  }

  void add_import_variables(Environment& environment) const override {
    load_virtual_driver(libexec_folder() / kDriverFolder, environment);
  }

  std::optional<std::string> framework_note() const override {
    return "On the virtual GPU, torch.compile runs eagerly and Triton kernels are interpreted.";
  }
};

}  // namespace

std::shared_ptr<const Hardware> make_virtual_gpus(const HardwareSpec& spec) {
  return std::make_shared<VirtualGpus>(spec);
}

void pace_by_the_jobs_nodes(const Cluster& cluster) {
  const World& world = cluster.world();
  for (const Node& node : world.nodes) {
    if (!cluster.is_up(node)) continue;
    run_children({cluster.nodes().place(node.index, {}).placement}, [&](int) {
      if (auto* state = map_shared<vgpu::NodeState>(node_path::kGpus))
        state->is_spare = node.is_spare();
      if (auto* clock = map_shared<vgpu::ClockFile>(vgpu::ClockFile::kPath))
        clock->settings.slowest_clock_percent = clock_settings(world).slowest_clock_percent;
    });
  }
}

HardwareChoice choose_virtual_gpus(const HardwareRequest& request) {
  const auto hardware = make_virtual_gpus({.remote = request.remote});
  const NcclProbe found = first_usable_nccl(
      request.nccl, [&](const fs::path& library) { return probe_nccl(*hardware, library); });
  return {hardware, found.release};
}

std::string virtual_nccl_version(const fs::path& library) {
  const NcclProbe probe = probe_nccl(VirtualGpus(HardwareSpec{}), library);
  if (probe.problem)
    throw CannotRun(
        fmt::format("the virtual GPU cannot use {}: {}", library.string(), *probe.problem));
  return probe.release.version;
}

}  // namespace rankdrill
