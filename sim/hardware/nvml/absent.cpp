// What the virtual GPU lacks: a fan, MIG instances and so on. PyTorch asserts that some of
// these names exist, NCCL calls some without looking, and nvitop complains of one that is missing.
#include "sim/hardware/nvml/api.h"

namespace rankdrill::vgpu::nvml {

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

// On x86-64 a function may ignore the arguments that it is passed.
Result not_supported() { return kNotSupported; }
Result not_supported_by(Device device) {
  const Result result = check(device);
  return result != kSuccess ? result : kNotSupported;
}

NVML_ALIAS(nvmlSystemGetConfComputeSettings, not_supported);
NVML_ALIAS(nvmlSystemGetConfComputeState, not_supported);

NVML_ALIAS(nvmlDeviceGetBAR1MemoryInfo, not_supported_by);
NVML_ALIAS(nvmlDeviceGetComputeInstanceId, not_supported_by);
NVML_ALIAS(nvmlDeviceGetCpuAffinity, not_supported_by);
NVML_ALIAS(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, not_supported_by);
NVML_ALIAS(nvmlDeviceGetDriverModel, not_supported_by);
NVML_ALIAS(nvmlDeviceGetDriverModel_v2, not_supported_by);
NVML_ALIAS(nvmlDeviceGetFanSpeed, not_supported_by);
NVML_ALIAS(nvmlDeviceGetFieldValues, not_supported_by);
NVML_ALIAS(nvmlDeviceGetGpuInstanceId, not_supported_by);
NVML_ALIAS(nvmlDeviceGetMigDeviceHandleByIndex, not_supported_by);
NVML_ALIAS(nvmlDeviceGetNumaNodeId, not_supported_by);
NVML_ALIAS(nvmlDeviceGetPciInfoExt, not_supported_by);
NVML_ALIAS(nvmlDeviceGetPcieLinkMaxSpeed, not_supported_by);
NVML_ALIAS(nvmlDeviceGetPcieThroughput, not_supported_by);
NVML_ALIAS(nvmlDeviceGetPlatformInfo, not_supported_by);
NVML_ALIAS(nvmlDeviceGetProcessUtilization, not_supported_by);
NVML_ALIAS(nvmlDeviceGetSerial, not_supported_by);
NVML_ALIAS(nvmlDeviceGetTotalEnergyConsumption, not_supported_by);
NVML_ALIAS(nvmlDeviceGetVbiosVersion, not_supported_by);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu::nvml
