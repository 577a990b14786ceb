#include "faults/capability.h"

namespace rankdrill {

std::string_view describe(Capability capability) {
  switch (capability) {
    using enum Capability;
    case kSettings:
    case kHooks:
    case kMetrics:
    case kInstalledNccl:
    case kSelfContained:
      return "the built-in or the PyTorch job";
    case kFlightRecord:
      return "the built-in job";
    case kPyTorch:
      return "the PyTorch job";
    case kVirtualGpus:
      return "the virtual GPU";
    case kKnownGpus:
      return "GPUs that rankdrill has chosen";
    case kNamespaces:
      return "nodes with namespaces of their own";
    case kSwitch:
      return "a network switch that rankdrill controls";
    case kPowerControl:
      return "nodes that rankdrill can unplug or switch off";
    case kPrivateVolumes:
      return "a volume to fill that nobody else uses";
    case kVacantAddresses:
      return "an unused address that is safe to dial";
    case kLocalNodes:
      return "nodes on this machine";
    case kSlurm:
      return "Slurm";
    case kFabric:
      return "InfiniBand or RoCE";
    case kInfiniBand:
      return "InfiniBand";
    case kOwnSlurm:
      return "--scheduler slurm";
    case kCount:
      break;
  }
  return "";
}

}  // namespace rankdrill
