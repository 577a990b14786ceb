// The links between a node's GPUs. On a node with a fabric, each GPU has two to each of six
// NVSwitches, as on an HGX A100 board. On any other, it has none.
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "sim/hardware/nvml/api.h"
#include "sim/hardware/nvml/pci_info.h"
#include "sim/hardware/readings.h"

namespace rankdrill::vgpu::nvml {
namespace {

template <class T, class Read>
Result query_link(Device device, unsigned link, T* out, Read read) {
  if (const Result problem = check(device); problem != kSuccess) return problem;
  if (!NodeState::of_this_node().has_nvlink()) return kNotSupported;
  if (link >= kNvLinksPerGpu) return kInvalidArgument;
  return ask_firmware(device, out, read);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

Result nvmlDeviceGetP2PStatus(Device from, Device to, int /*capability*/, int* status) {
  enum { kOk = 0, kP2pNotSupported = 5 };
  const Result result = check(from);
  if (result != kSuccess) return result;
  return answer(to, status, NodeState::of_this_node().has_nvlink() ? kOk : kP2pNotSupported);
}

Result nvmlDeviceGetNvLinkState(Device device, unsigned link, int* is_active) {
  return query_link(device, link, is_active, [&] { return is_nvlink_up(*device, link) ? 1 : 0; });
}

Result nvmlDeviceGetNvLinkCapability(Device device, unsigned link, int /*which*/, unsigned* has) {
  return query_link(device, link, has, [] { return 1U; });
}

Result nvmlDeviceGetNvLinkRemoteDeviceType(Device device, unsigned link, int* type) {
  return query_link(device, link, type, [] { return 2; });  // NVML_NVLINK_DEVICE_TYPE_SWITCH
}

Result nvmlDeviceGetNvLinkRemotePciInfo_v2(Device device, unsigned link, PciInfo* info) {
  constexpr unsigned kFirstSwitchBus = 0x80;
  constexpr unsigned kNvSwitch = 0x1af110de;
  return query_link(device, link, info,
                    [&] { return pci_info(kFirstSwitchBus + link / 2, kNvSwitch); });
}

// The first version's structure ends sooner, and NCCL passes one of its own that is longer.
Result nvmlDeviceGetNvLinkRemotePciInfo(Device device, unsigned link, PciInfo* info) {
  PciInfo whole{};
  const Result result = nvmlDeviceGetNvLinkRemotePciInfo_v2(device, link, &whole);
  if (result == kSuccess) std::memcpy(info, &whole, offsetof(PciInfo, bus_id));
  return result;
}

Result nvmlDeviceGetNvLinkErrorCounter(Device device, unsigned link, unsigned counter,
                                       std::uint64_t* count) {
  return query_link(device, link, count, [&]() -> std::uint64_t {
    const NvLinkErrors errors = nvlink_errors(*device, link);
    return counter == 0   ? errors.replays
           : counter == 1 ? errors.recoveries
           : counter == 2 ? errors.crc
                          : 0;
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu::nvml
