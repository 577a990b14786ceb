#include "runner/hardware/real_gpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "base/errors.h"
#include "runner/cluster/variables.h"
#include "runner/files/folders.h"
#include "runner/machine/gpus.h"
#include "runner/machine/library_search.h"
#include "runner/machine/nvidia_driver.h"
#include "runner/node/fabric.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr const char* kNoneKnownToBeFree =
    "nvidia-smi is missing or fails, so no GPU is known to be free. Use --device virtual or, ";
constexpr const char* kSlurmGaveNoGpu =
    "Slurm gave the job no GPU; ask for some, as with --gres gpu:2, or use --device virtual";

// Otherwise PyTorch starts CUDA to count the GPUs, and no process forked after that can use one.
constexpr const char* kAsksNvmlForGpus = "PYTORCH_NVML_BASED_CUDA_CHECK";

std::optional<fs::path> driver_folder() {
  const char* search_path = std::getenv("LD_LIBRARY_PATH");
  if (search_path == nullptr) return std::nullopt;
  std::error_code unreadable;
  for (const std::string& folder : split_at(search_path, ':')) {
    if (folder.starts_with('/') && fs::exists(fs::path(folder) / "libcuda.so.1", unreadable))
      return fs::canonical(folder);
  }
  return std::nullopt;
}

fs::path real_nvidia_smi() {
  return fs::weakly_canonical(find_program("nvidia-smi").value_or("/usr/bin/nvidia-smi"));
}

class RealGpus : public Hardware {
 public:
  using Hardware::Hardware;

  void install(const World& /*world*/, const Node& /*node*/,
               const NodeFiles& files) const override {
    files.link(fmt::format("{}/nvidia-smi", node_path::kTools), nvidia_smi_);
  }

  void add_variables(const Cluster& cluster, const Node& node,
                     Environment& environment) const override {
    copy_variables(cluster.nodes().user_environment(node.index), environment,
                   {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"});
    if (!spec().visible.empty())
      environment["CUDA_VISIBLE_DEVICES"] = fmt::to_string(fmt::join(spec().visible, ","));
    if (spec().required && spec().remote && !environment.contains("CUDA_VISIBLE_DEVICES"))
      throw CannotRun(kSlurmGaveNoGpu);
  }

 protected:
  const fs::path& nvidia_smi() const { return nvidia_smi_; }

 private:
  fs::path nvidia_smi_ = real_nvidia_smi();  // Found now, since install() runs inside a node.
};

class OwnGpus final : public RealGpus {
 public:
  using RealGpus::RealGpus;

  Capabilities offers() const override { return {}; }
  std::optional<std::string> text() const override { return std::nullopt; }
  Strings flags() const override { return {}; }
};

class AssignedGpus final : public RealGpus {
 public:
  using RealGpus::RealGpus;

  Capabilities offers() const override { return {Capability::kKnownGpus}; }
  std::optional<std::string> text() const override {
    return spec().gpus > 0 ? counted(spec().gpus, "real GPU") : "real GPUs";
  }
  Strings flags() const override { return {"--device=gpu"}; }
  int slowness() const override { return 15; }  // CUDA takes seconds to start.

  void add_to(NodeRequest& request) const override {
    request.needs_real_gpus = true;
    for (const fs::path& path :
         {cublas_folder(), driver_folder().value_or("/usr/lib"), nvidia_smi()}) {
      if (!path.empty() && !path.string().starts_with("/usr/"))
        request.shares.push_back({path, path});
    }
    for (const auto& entry : fs::directory_iterator("/dev")) {
      if (is_gpu_device(entry.path().filename().string()))
        request.shares.push_back({entry.path(), entry.path()});
    }
  }

  void add_variables(const Cluster& cluster, const Node& node,
                     Environment& environment) const override {
    RealGpus::add_variables(cluster, node, environment);
    if (const auto driver = driver_folder()) environment["LD_LIBRARY_PATH"] = *driver;
    // What a site sets for its InfiniBand, and where its nodes keep CUDA's libraries.
    if (spec().remote) {
      copy_variables(cluster.nodes().user_environment(node.index), environment,
                     {"LD_LIBRARY_PATH", "NCCL_IB_HCA", "NCCL_IB_GID_INDEX"});
    }
    add_cublas_folder(environment);
  }

  // A framework takes the GPU of its local rank, so each node sees only its own ranks' GPUs.
  // sim/pytorch/gpus.py reads the two variables that are not NVIDIA's or PyTorch's.
  void add_framework_variables(const Cluster& cluster, const Node& node,
                               Environment& environment) const override {
    add_variables(cluster, node, environment);
    const World& world = cluster.world();
    const Strings own =
        gpus_of_node(environment["CUDA_VISIBLE_DEVICES"], spec().gpus,
                     spec().remote ? 0 : node.first_rank, world.layout.gpus_per_node);
    environment["CUDA_VISIBLE_DEVICES"] = fmt::to_string(fmt::join(own, ","));
    if (std::ssize(own) < world.layout.gpus_per_node) environment["RANKS_SHARE_GPUS"] = "1";
    environment["GPU_MEMORY_QUOTA_MIB"] = world.settings.get("gpu_memory_mib");
    // cuBLAS's workspaces count towards that quota, and are 32 MiB each on an H100.
    environment["CUBLAS_WORKSPACE_CONFIG"] = ":16:8";
    environment[kAsksNvmlForGpus] = "1";
  }
  void add_import_variables(Environment& environment) const override {
    if (const auto driver = driver_folder()) environment["LD_LIBRARY_PATH"] = *driver;
    add_cublas_folder(environment);
    environment[kAsksNvmlForGpus] = "1";
  }

  std::string job_program() const override { return "train-gpu"; }
  bool job_uses_driver() const override { return true; }
  void add_host_variables(Environment& environment) const override {
    add_cublas_folder(environment);
  }

  // Ranks are dealt out over the GPUs: a remote node's own, or those that all nodes here see.
  void assign_gpu(const World& world, int rank, Command& command) const override {
    Environment& environment = *command.environment;
    const bool remote = spec().remote;
    int gpus = spec().gpus;
    if (remote) {
      // Of several MIG slices, a process may see only the first.
      const std::string& visible = environment.at("CUDA_VISIBLE_DEVICES");
      gpus =
          visible.starts_with("MIG-") ? 1 : static_cast<int>(std::ranges::count(visible, ',')) + 1;
    }
    const int place = remote ? world.local_rank(rank) : rank;
    command.arguments.insert(command.arguments.end(), {"--gpu", std::to_string(place % gpus)});
    if ((remote ? world.layout.gpus_per_node : world.layout.world_size()) <= gpus && !spec().shared)
      command.arguments.emplace_back("--own-gpu");
    // NCCL lets two ranks share a GPU only if it takes them to be on different hosts.
    if (world.layout.gpus_per_node > gpus)
      environment["NCCL_HOSTID"] = fmt::format("{}-{}", world.node_of(rank).name, rank);
  }
};

std::string explain_cuda_failure(const std::string& problem) {
  const auto driver = nvidia_driver();
  if (!driver || driver->cuda >= built_with_cuda()) return problem;
  return fmt::format(
      "{}. rankdrill was built with CUDA {}, and driver {} runs only up to CUDA {}. Update the "
      "driver{}",
      problem, built_with_cuda(), driver->version, driver->cuda,
      driver->cuda >= 12 ? fmt::format(", or build with a CUDA {} Toolkit", driver->cuda) : "");
}

// Throws CannotRun for a problem that no other libnccl would be without.
NcclProbe probe_on_real_gpus(const Hardware& hardware, const fs::path& library) {
  NcclProbe probe = probe_nccl(hardware, library);
  const std::string problem = probe.problem.value_or("");
  if (problem.starts_with("CUDA"))
    throw CannotRun(explain_cuda_failure(problem) + "; --device virtual needs none");
  if (problem.find("shared libraries: libcublas") != std::string::npos) {
    throw CannotRun(fmt::format(
        "the gpu device needs {}, and none was found. Set CUDA_HOME to a toolkit that has it, or "
        "activate a PyTorch that has; --device virtual needs none",
        cublas_name()));
  }
  return probe;
}

}  // namespace

Strings gpus_of_node(const std::string& visible, int count, int first_rank, int ranks) {
  Strings all = visible.empty() ? Strings{} : split_at(visible, ',');
  for (int gpu = 0; visible.empty() && gpu < std::max(count, 1); ++gpu)
    all.push_back(std::to_string(gpu));
  // Of several MIG slices, a process may see only the first.
  const auto most = static_cast<std::size_t>(visible.starts_with("MIG-") ? 1 : ranks);
  Strings own;
  while (own.size() < std::min(most, all.size()))
    own.push_back(all[(first_rank + own.size()) % all.size()]);
  return own;
}

std::shared_ptr<const Hardware> make_assigned_gpus(const HardwareSpec& spec) {
  return std::make_shared<AssignedGpus>(spec);
}

HardwareChoice choose_assigned_gpus(const HardwareRequest& request) {
  HardwareSpec spec{
      .name = "gpu", .shared = request.shared, .remote = request.remote, .required = true};
  const AssignedGpus unprobed(spec);
  if (!fs::exists(libexec_folder() / unprobed.job_program())) {
    throw CannotRun(
        "this build has no gpu device; build rankdrill again with a CUDA Toolkit that the driver "
        "runs");
  }
  const bool needs_free_gpus = !spec.remote && !spec.shared;
  if (needs_free_gpus) spec.visible = free_gpus();
  const NcclProbe found = first_usable_nccl(
      request.nccl, [&](const fs::path& library) { return probe_on_real_gpus(unprobed, library); },
      // A login node says nothing of the nodes' driver, except that it must run the gpu device.
      [&](const fs::path& library) {
        return !spec.remote || cuda_of_nccl(library) <= built_with_cuda();
      });
  if (needs_free_gpus && spec.visible.empty())
    throw CannotRun(std::string(kNoneKnownToBeFree) + "if the GPUs are yours, --share-gpus");
  spec.gpus = spec.visible.empty() ? found.gpus : static_cast<int>(spec.visible.size());
  return {make_assigned_gpus(spec), found.release};
}

std::shared_ptr<const Hardware> make_own_gpus(const HardwareSpec& spec) {
  return std::make_shared<OwnGpus>(spec);
}

std::shared_ptr<const Hardware> choose_own_gpus(const HardwareRequest& request, bool required) {
  HardwareSpec spec{
      .name = "own", .shared = request.shared, .remote = request.remote, .required = required};
  // A scheduler's are known only once the job has its nodes.
  if (required && !spec.remote && !spec.shared) {
    spec.visible = free_gpus();
    if (spec.visible.empty())
      throw CannotRun(std::string(kNoneKnownToBeFree) +
                      "to let the command find its own, --device auto");
  }
  return make_own_gpus(spec);
}

}  // namespace rankdrill
