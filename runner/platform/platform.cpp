#include "runner/platform/platform.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/machine/resources.h"

namespace rankdrill {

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

std::string Platform::text() const {
  return fmt::format("{}, in {} nodes{}", workload->text(*hardware), cluster->name(),
                     remark.empty() ? "" : fmt::format(" ({})", remark));
}

Strings Platform::arguments() const {
  Strings all = cluster->flags();
  std::ranges::move(hardware->flags(), std::back_inserter(all));
  std::ranges::move(workload->flags(*hardware), std::back_inserter(all));
  return all;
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

NcclRelease Platform::second_nccl() const {
  return rankdrill::second_nccl(*hardware, workload->spec().nccl);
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

}  // namespace rankdrill
