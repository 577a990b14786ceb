// What does not change about a GPU: its names, its place on the bus, and its modes.
#include <cstring>

#include "sim/hardware/nvml/api.h"
#include "sim/hardware/nvml/pci_info.h"

namespace rankdrill::vgpu::nvml {

namespace {

Result answer_for_pair(Device first, Device second, int* out, int value) {
  const Result result = check(first);
  return result != kSuccess ? result : answer(second, out, value);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

Result nvmlDeviceGetIndex(Device device, unsigned* index) {
  return query(device, index, [&] { return index_of(device); });
}
NVML_ALIAS(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex);

Result nvmlDeviceGetName(Device device, char* text, unsigned size) {
  const Result result = check(device);
  return result != kSuccess ? result : copy_text(kGpuName, text, size);
}

Result nvmlDeviceGetUUID(Device device, char* text, unsigned size) {
  const Result result = check(device);
  return result != kSuccess ? result : copy_text(uuid_text(index_of(device)), text, size);
}

Result nvmlDeviceGetCudaComputeCapability(Device device, int* major, int* minor) {
  return answer_both(device, major, minor, kComputeMajor, kComputeMinor);
}

Result nvmlDeviceGetArchitecture(Device device, unsigned* architecture) {
  constexpr unsigned kAmpere = 7;
  return answer(device, architecture, kAmpere);
}

Result nvmlDeviceGetBrand(Device device, int* brand) {
  constexpr int kNvidia = 14;
  return answer(device, brand, kNvidia);
}

Result nvmlDeviceGetPciInfo_v3(Device device, PciInfo* info) {
  return query(device, info,
               [&] { return pci_info(kFirstPciBus + index_of(device), kGpuDeviceId); });
}

Result nvmlDeviceGetCurrPcieLinkGeneration(Device device, unsigned* generation) {
  return query(device, generation, [&] { return device->condition.pcie.generation; });
}

Result nvmlDeviceGetMaxPcieLinkGeneration(Device device, unsigned* generation) {
  return answer(device, generation, PcieLink{}.generation);
}
NVML_ALIAS(nvmlDeviceGetGpuMaxPcieLinkGeneration, nvmlDeviceGetMaxPcieLinkGeneration);

Result nvmlDeviceGetCurrPcieLinkWidth(Device device, unsigned* lanes) {
  return query(device, lanes, [&] { return device->condition.pcie.lanes; });
}

Result nvmlDeviceGetMaxPcieLinkWidth(Device device, unsigned* lanes) {
  return answer(device, lanes, PcieLink{}.lanes);
}

Result nvmlDeviceGetTopologyCommonAncestor(Device first, Device second, int* level) {
  constexpr int kOneSwitch = 10;
  constexpr int kHostBridge = 30;
  const int between_two = NodeState::of_this_node().has_fabric() ? kOneSwitch : kHostBridge;
  return answer_for_pair(first, second, level, first == second ? 0 : between_two);
}

// PyTorch needs this call to succeed. All zeros say that the GPU is on no NVLink fabric.
Result nvmlDeviceGetGpuFabricInfoV(Device device, unsigned* info) {
  if (const Result problem = check(device); problem != kSuccess) return problem;
  if (info == nullptr) return kInvalidArgument;
  const unsigned size = *info & 0xffffffU;
  if (size < sizeof *info || size > 64) return kVersionMismatch;
  std::memset(info + 1, 0, size - sizeof *info);
  return kSuccess;
}

Result nvmlDeviceGetPersistenceMode(Device device, int* is_on) { return answer(device, is_on, 1); }

Result nvmlDeviceGetEccMode(Device device, int* is_on, int* will_be_on) {
  return answer_both(device, is_on, will_be_on, 1, 1);
}

Result nvmlDeviceGetMigMode(Device device, unsigned* is_on, unsigned* will_be_on) {
  return answer_both(device, is_on, will_be_on, 0U, 0U);
}

// For each of these, 0 is "default", "none" or "no".
Result nvmlDeviceGetComputeMode(Device device, unsigned* mode) { return answer(device, mode, 0); }
NVML_ALIAS(nvmlDeviceGetDisplayActive, nvmlDeviceGetComputeMode);
NVML_ALIAS(nvmlDeviceGetDisplayMode, nvmlDeviceGetComputeMode);
NVML_ALIAS(nvmlDeviceGetMaxMigDeviceCount, nvmlDeviceGetComputeMode);
NVML_ALIAS(nvmlDeviceGetVirtualizationMode, nvmlDeviceGetComputeMode);
NVML_ALIAS(nvmlDeviceIsMigDeviceHandle, nvmlDeviceGetComputeMode);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu::nvml
