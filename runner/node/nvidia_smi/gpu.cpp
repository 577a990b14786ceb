#include "runner/node/nvidia_smi/gpu.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include "base/clock.h"
#include "runner/node/nvidia_smi/failure.h"
#include "runner/node/processes.h"
#include "sim/hardware/nvml/load.h"

namespace rankdrill::smi {
namespace {

// A real driver waits for 6 s or more.
constexpr Milliseconds kFirmwareTimeout{700};

// A bus id's domain may have any width.
bool is_named(const Gpu& gpu, const std::string& id) {
  const auto without_zeros = [](const std::string& text) {
    return lowercase(text.substr(std::min(text.find_first_not_of('0'), text.size())));
  };
  return to_integer(id) == gpu.index || id == vgpu::uuid_text(gpu.index) ||
         without_zeros(id) == without_zeros(gpu.bus_id());
}

[[noreturn]] void find_no_devices() { throw Failure(Exit::kNotFound, "No devices were found"); }

}  // namespace

std::string Gpu::bus_id() const {
  return fmt::format("{:08X}:{:02X}:00.0", vgpu::kPciDomain, vgpu::kFirstPciBus + index);
}

std::string Gpu::heading() const {
  return fmt::format("GPU {}: {} (UUID: {})", index, vgpu::kGpuName, vgpu::uuid_text(index));
}

std::vector<Process> Gpu::processes() const {
  std::vector<Process> found;
  for (const auto& [pid, bytes] : vgpu::processes_on(state())) {
    const std::string command = proc_file(pid, "cmdline");
    found.push_back({pid, command.substr(0, command.find('\0')), bytes / (1 << 20)});
  }
  return found;
}

int Gpu::busy_percent() const {
  if (vgpu::processes_on(state()).empty()) return 0;
  return static_cast<int>(vgpu::nvml::busy_percent(node, index));
}

Gpus open_gpus(vgpu::NodeState& node, const Strings& ids, bool needs_every_one) {
  Gpus all;
  for (int index = 0; index < node.count; ++index) all.push_back({node, index});
  for (const std::string& id : ids) {
    if (std::ranges::none_of(all, [&](const Gpu& gpu) { return is_named(gpu, id); }))
      find_no_devices();
  }
  Gpus opened;
  for (const Gpu& gpu : all) {
    const auto names_it = [&](const std::string& id) { return is_named(gpu, id); };
    if (!ids.empty() && std::ranges::none_of(ids, names_it)) continue;
    if (vgpu::is_lost(gpu.state())) {
      fmt::print("Unable to determine the device handle for GPU{}: {}: Unknown Error\n", gpu.index,
                 gpu.bus_id().substr(4));
      if (needs_every_one)
        throw Failure(Exit::kOtherError, "Terminating early due to previous errors.");
    } else {
      opened.push_back(gpu);
    }
  }
  if (opened.empty()) find_no_devices();
  return opened;
}

void wait_for_firmware(const Gpus& gpus) {
  for (const Gpu& gpu : gpus) {
    if (vgpu::is_hung(gpu.state())) std::this_thread::sleep_for(kFirmwareTimeout);
  }
}

std::string date_text() {
  return fmt::format("{:%a %b %e %H:%M:%S %Y}", fmt::localtime(std::time(nullptr)));
}

}  // namespace rankdrill::smi
