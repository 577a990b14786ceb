// nvmlPciInfo_t.
#pragma once

#include <array>
#include <cstdio>

#include "sim/hardware/gpu_model.h"

namespace rankdrill::vgpu::nvml {

struct PciInfo {
  std::array<char, 16> legacy_bus_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> bus_id;
};

inline PciInfo pci_info(unsigned bus, unsigned device_id) {
  PciInfo info{{}, kPciDomain, bus & 0xffU, 0, device_id, 0, {}};
  std::snprintf(info.legacy_bus_id.data(), info.legacy_bus_id.size(), "%04X:%02X:00.0", kPciDomain,
                info.bus);
  std::snprintf(info.bus_id.data(), info.bus_id.size(), "%08X:%02X:00.0", kPciDomain, info.bus);
  return info;
}

}  // namespace rankdrill::vgpu::nvml
