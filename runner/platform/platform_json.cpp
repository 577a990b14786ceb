#include "runner/platform/platform_json.h"

#include <nlohmann/json.hpp>

#include "runner/files/optional_json.h"

namespace rankdrill {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NcclRelease, library, version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PyTorch, python, folder, version, cuda_major, torchrun,
                                   installation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OwnCommand, words, folder, fire_on, fire_after_seconds,
                                   hang_after_seconds, gpu_memory_mib)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkloadSpec, name, nccl, command, python, pytorch,
                                   preloads_nccl, framework)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HardwareSpec, name, gpus, visible, shared, remote, required)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SlurmRequest, flags, wait_seconds, hold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClusterSpec, name, slurm)

void to_json(nlohmann::json& json, const Platform& platform) {
  json = {{"workload", platform.workload->spec()},
          {"hardware", platform.hardware->spec()},
          {"cluster", platform.cluster->spec()}};
}

void from_json(const nlohmann::json& json, Platform& platform) {
  platform = {make_workload(json.at("workload").get<WorkloadSpec>()),
              make_hardware(json.at("hardware").get<HardwareSpec>()),
              make_cluster_type(json.at("cluster").get<ClusterSpec>())};
}

}  // namespace rankdrill
