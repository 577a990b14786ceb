#include "runner/platform/platform.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/cluster/scheduler/own_slurm.h"
#include "runner/hardware/virtual_fabric.h"
#include "runner/machine/resources.h"
#include "runner/workload/command/interpreter.h"
#include "runner/workload/pytorch/node_install.h"

namespace rankdrill {
namespace {

Platform with_remark(Platform platform, const std::string& remark) {
  platform.remark += (platform.remark.empty() ? "" : "; ") + remark;
  if (platform.fallback)
    platform.fallback = std::make_shared<Platform>(with_remark(*platform.fallback, remark));
  return platform;
}

std::string describe(const Platform& platform, Fabric fabric, bool has_slurm) {
  constexpr std::array kFabrics = {"", " with InfiniBand", " with RoCE"};
  return fmt::format("{}, in {} nodes{}{}{}", platform.workload->text(*platform.hardware),
                     platform.cluster->name(), kFabrics.at(static_cast<int>(fabric)),
                     has_slurm ? ", under Slurm" : "",
                     platform.remark.empty() ? "" : fmt::format(" ({})", platform.remark));
}

// Nothing if there is no PyTorch for CUDA. Throws CannotRun if there is one that cannot be used.
std::optional<Platform> pytorch_platform(PlatformRequest request) {
  const std::optional<PyTorch> pytorch = default_pytorch(request.python);
  if (!request.python && (!pytorch || pytorch->cuda_major == 0)) return std::nullopt;
  // Otherwise the drills that need it would stand out, by running on the built-in job.
  if (!request.python && !py_spy_of(*pytorch)) throw CannotRun("py-spy is missing");
  request.workload = pytorch_workload();
  request.python = pytorch.value().python;
  return choose_platform(request);
}

// A machine that has only PyTorch still has the NCCL that came with it.
Platform built_in_beside(const Platform& pytorch, PlatformRequest request) {
  try {
    return choose_platform(request);
  } catch (const CannotRun&) {
    request.nccl = pytorch.workload->spec().nccl.library;
    return choose_platform(request);
  }
}

}  // namespace

Strings PlatformRequest::workloads() {
  Strings names = {"auto"};
  for (const WorkloadEntry& each : all_workloads()) {
    if (!each.takes_command) names.push_back(each.name);
  }
  return names;
}

Strings PlatformRequest::devices() {
  Strings names = {"auto"};
  for (const HardwareEntry& each : all_hardware()) {
    if (each.choose != nullptr) names.push_back(each.name);
  }
  return names;
}

Strings PlatformRequest::clusters() {
  Strings names = names_of(all_cluster_types(), &ClusterEntry::name);
  names.insert(names.begin(), "auto");
  return names;
}

WorkloadProfile PlatformRequest::workload_profile() const {
  return make_workload({.name = workload_for(workload, command).name,
                        .command = command,
                        .framework = framework})
      ->profile();
}

bool PlatformRequest::has_local_nodes() const {
  return cluster == "auto" || make_cluster_type({cluster})->offers().has(Capability::kLocalNodes);
}

Capabilities Platform::offers(const World& world) const {
  return offers() | (falls_back_to_ethernet(world) ? Capabilities{} : world.node_offers()) |
         (runs_slurm(world) ? Capabilities{Capability::kOwnSlurm} : Capabilities{});
}

std::string Platform::text() const { return describe(*this, Fabric::kEthernet, false); }

std::string Platform::text(const World& world) const {
  return describe(*this, falls_back_to_ethernet(world) ? Fabric::kEthernet : world.fabric.kind,
                  runs_slurm(world));
}

Strings Platform::arguments() const {
  Strings all = cluster->flags();
  std::ranges::move(hardware->flags(), std::back_inserter(all));
  std::ranges::move(workload->flags(*hardware), std::back_inserter(all));
  return all;
}

// Only a sandbox's nodes can be entered by a process that was started outside them.
void Platform::share_with(Command& rankdrill) const {
  if (offers(Capability::kNamespaces)) workload->share_with(*hardware, rankdrill);
}

void Platform::start_loading() const {
  Command never_run;
  share_with(never_run);
}

int Platform::slowness(Layout layout) const {
  const int ranks_at_full_speed = 2 * usable_cores();
  const int crowding = (layout.world_size() + ranks_at_full_speed - 1) / ranks_at_full_speed;
  // Even then a step takes a small part of a deadline, so deadlines need not grow as fast.
  const int stretch = crowding == 1 ? 1 : 1 + (crowding + 7) / 8;
  return stretch * hardware->slowness() * workload->slowness();
}

void Platform::check_memory(const World& world) const {
  if (!offers(Capability::kLocalNodes)) return;
  constexpr std::size_t kMebibyte = 1U << 20U;
  // The GPUs of a job that takes no settings are as large as real ones, and take only the pages
  // that it touches.
  const auto gpu =
      static_cast<std::size_t>(offers().covers({Capability::kVirtualGpus, Capability::kSettings})
                                   ? world.settings.gpu_memory_mib * kMebibyte
                                   : 0);
  // The launcher stops a rank that keeps host memory within a step of its node's limit.
  std::size_t each_step = 0;
  for (const Patch& patch : world.patches) each_step += patch.host_mib_per_step * kMebibyte;
  const std::size_t allowed =
      world.settings.host_memory_mib * kMebibyte * world.layout.world_size();
  const std::size_t kept = std::min(each_step * world.settings.steps, allowed + each_step);
  const std::size_t needed =
      world.layout.world_size() * (workload->mib_per_rank() * kMebibyte + gpu) + kept;
  const std::size_t available = available_memory_bytes();
  if (needed > available) {
    throw CannotRun(fmt::format(
        "{} could need {} of memory, and {} is available; use fewer ranks or a lower "
        "gpu_memory_mib",
        counted(world.layout.world_size(), "rank"), format_bytes(needed), format_bytes(available)));
  }
}

bool Platform::falls_back_to_ethernet(const World& world) const {
  return world.has_fabric() && world.fabric.is_optional &&
         !(offers().covers({Capability::kVirtualGpus, Capability::kLocalNodes}) &&
           has_fabric_tools());
}

bool Platform::runs_slurm(const World& world) const {
  return world.has_slurm() && (!world.scheduler.is_optional ||
                               (offers().covers(kOwnSlurmNeeds) && has_slurm_packages()));
}

NcclRelease Platform::second_nccl() const {
  return rankdrill::second_nccl(*hardware, workload->spec().nccl);
}

const std::string& pytorch_workload() {
  const auto runs_pytorch = [](const WorkloadEntry& each) {
    return each.make({each.name})->profile().offers.has(Capability::kPyTorch);
  };
  return std::ranges::find_if(all_workloads(), runs_pytorch)->name;
}

Platform choose_platform(const PlatformRequest& request) {
  request.command.check();
  const ClusterChoice cluster = choose_cluster({request.cluster, request.slurm});
  const HardwareRequest hardware{request.nccl, request.shares_gpus, !request.has_local_nodes()};
  const std::vector<WorkloadChoice> choices =
      workload_for(request.workload, request.command)
          .choose({request.device, hardware, request.command, request.python, request.framework});
  const auto platform_of = [&](const WorkloadChoice& choice) {
    const char* between = cluster.remark.empty() || choice.remark.empty() ? "" : "; ";
    return Platform{choice.workload, choice.hardware, cluster.type,
                    cluster.remark + between + choice.remark};
  };
  Platform platform = platform_of(choices.front());
  if (choices.size() > 1) platform.fallback = std::make_shared<Platform>(platform_of(choices[1]));
  return platform;
}

Platform choose_platform_to_play(const PlatformRequest& request) {
  if (!request.leaves_workload_open()) return choose_platform(request);
  std::optional<Platform> platform;
  try {
    platform = pytorch_platform(request);
  } catch (const CannotRun&) {
    if (request.python) throw;
    return with_remark(choose_platform(request),
                       "the built-in job, because PyTorch cannot be used here; 'rankdrill doctor' "
                       "says why");
  }
  if (!platform) return choose_platform(request);
  // The reason is left out, since it would say something of the fault.
  platform->other_workload = std::make_shared<Platform>(
      with_remark(built_in_beside(*platform, request), "the built-in job, in place of PyTorch"));
  return *platform;
}

}  // namespace rankdrill
