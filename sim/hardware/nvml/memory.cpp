// A GPU's memory, and the processes that hold it.
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <string>

#include "sim/hardware/nvml/api.h"

namespace rankdrill::vgpu::nvml {

struct MemoryV1 {
  std::int64_t total, free, used;
};

struct MemoryV2 {
  unsigned version;
  std::int64_t total, reserved, free, used;
};

struct ProcessV1 {
  int pid;
  std::int64_t bytes;
};

struct ProcessV2 {
  int pid;
  std::int64_t bytes;
  unsigned gpu_instance = ~0U, compute_instance = ~0U;  // MIG is off.
};

namespace {

// A caller with too little room is told how much it needs.
template <class Process>
Result list_processes(Device device, unsigned* count, Process* out) {
  if (const Result problem = check(device); problem != kSuccess) return problem;
  if (count == nullptr) return kInvalidArgument;
  const std::map<int, std::int64_t> bytes_by_pid = processes_on(*device);
  const unsigned room = out != nullptr ? *count : 0;
  *count = bytes_by_pid.size();
  if (*count > room) return kInsufficientSize;
  std::ranges::transform(bytes_by_pid, out, [](const auto& each) {
    return Process{each.first, each.second};
  });
  return kSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

Result nvmlDeviceGetMemoryInfo(Device device, MemoryV1* memory) {
  return query(device, memory, [&] {
    const std::int64_t used = device->used();
    return MemoryV1{device->capacity, std::max<std::int64_t>(0, device->capacity - used), used};
  });
}

Result nvmlDeviceGetMemoryInfo_v2(Device device, MemoryV2* memory) {
  if (memory == nullptr) return kInvalidArgument;
  if (memory->version != version_of<MemoryV2>(2)) return kVersionMismatch;
  MemoryV1 now{};
  const Result result = nvmlDeviceGetMemoryInfo(device, &now);
  if (result == kSuccess) *memory = {memory->version, now.total, 0, now.free, now.used};
  return result;
}

Result nvmlDeviceGetComputeRunningProcesses(Device device, unsigned* count, ProcessV1* processes) {
  return list_processes(device, count, processes);
}

Result nvmlDeviceGetComputeRunningProcesses_v3(Device device, unsigned* count,
                                               ProcessV2* processes) {
  return list_processes(device, count, processes);
}
NVML_ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetComputeRunningProcesses_v3);

Result nvmlDeviceGetGraphicsRunningProcesses_v3(Device device, unsigned* count,
                                                ProcessV2* /*processes*/) {
  return answer(device, count, 0);
}
NVML_ALIAS(nvmlDeviceGetMPSComputeRunningProcesses_v3, nvmlDeviceGetGraphicsRunningProcesses_v3);

Result nvmlSystemGetProcessName(unsigned pid, char* text, unsigned size) {
  if (size == 0) return kInvalidArgument;
  std::string program;
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/cmdline"), program, '\0');
  return program.empty() ? kNotFound : copy_text(program.substr(0, size - 1), text, size);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu::nvml
