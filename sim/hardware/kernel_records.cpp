#include "sim/hardware/kernel_records.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/files.h"
#include "sim/hardware/readings.h"

namespace rankdrill::vgpu {
namespace {

constexpr const char* kNoProcess = "pid='<unknown>', name=<unknown>";

std::string this_process() {
  return fmt::format("pid={}, name={}", getpid(), trim(read_file("/proc/self/comm")));
}

// An Xid names a GPU without its function's number.
std::string xid_record(int gpu, int xid, std::string_view process, std::string_view text) {
  const std::string bus_id = bus_id_of(gpu);
  return fmt::format("NVRM: Xid (PCI:{}): {}, {}, {}", bus_id.substr(0, bus_id.find('.')), xid,
                     process, text);
}

std::string remapping_record(int gpu, std::string_view process) {
  return xid_record(gpu, 63, process,
                    "Row Remapper: New row marked for remapping, reset gpu to activate.");
}

}  // namespace

Strings flaw_records(int gpu, const GpuCondition& condition) {
  switch (condition.flaw) {
    case Flaw::kMemoryCell:
      return {xid_record(gpu, 48, this_process(),
                         "An uncorrectable double bit error (DBE) has been detected on GPU in the "
                         "framebuffer at partition 6, subpartition 0."),
              remapping_record(gpu, this_process())};
    case Flaw::kBusLink:
      return {xid_record(gpu, 79, kNoProcess, "GPU has fallen off the bus."),
              fmt::format("NVRM: GPU {}: GPU has fallen off the bus.", bus_id_of(gpu))};
    case Flaw::kNvLink:
      return {xid_record(gpu, 74, kNoProcess,
                         fmt::format("NVLink: fatal error detected on link {}(0x0, 0x0, 0x10000, "
                                     "0x0, 0x0, 0x0, 0x0)",
                                     condition.failing_nvlink))};
    case Flaw::kFirmwareHang:
      return {xid_record(gpu, 119, this_process(),
                         fmt::format("Timeout after 6s of waiting for RPC response from GPU{} GSP! "
                                     "Expected function 76 (GSP_RM_CONTROL) (0x20802a02 0x8).",
                                     gpu))};
    case Flaw::kNone:
    case Flaw::kArithmetic:
      break;
  }
  return {};
}

std::string stopped_channel_record(int gpu) {
  return xid_record(gpu, 43, this_process(), "Ch 00000008");
}

std::string old_remapping_record(int gpu) { return remapping_record(gpu, kNoProcess); }

Strings version_mismatch_records(const NodeState& node) {
  return {
      fmt::format("NVRM: API mismatch: the client has the version {}, but", library_release(node)),
      fmt::format("NVRM: this kernel module has the version {}.  Please", module_release(node)),
      "NVRM: make sure that this kernel module and all NVIDIA driver",
      "NVRM: components have the same version."};
}

std::string port_state_record(Port port, PortState state) {
  const char* const name = state == PortState::kActive ? "ACTIVE"
                           : state == PortState::kDown ? "DOWN"
                                                       : "INIT";
  return fmt::format("mlx5_core {} {}: Port: 1 Link {}", port.bus_id(), port.name(), name);
}

Strings adapter_failure_records(Port port) {
  Strings lines = {"poll_health:800:(pid 0): Fatal error 1 detected",
                   "print_health_info:424:(pid 0): PCI slot is unavailable",
                   "mlx5_health_try_recover:343:(pid 11): health recovery flow aborted, PCI reads "
                   "still not working"};
  for (std::string& line : lines) line = fmt::format("mlx5_core {}: {}", port.bus_id(), line);
  return lines;
}

}  // namespace rankdrill::vgpu
