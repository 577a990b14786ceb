#include "runner/node/admin/modules.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/node/admin/notes.h"
#include "sim/hardware/fabric/sysfs.h"
#include "sim/hardware/readings.h"
#include "sim/kernel_log.h"

namespace rankdrill::admin {

Modules::Modules(vgpu::NodeState& node)
    : node_(node),
      all_{{"nvidia_drm", 135168, {"nvidia_modeset"}},
           {"nvidia_modeset", 1814528, {"nvidia"}},
           {"nvidia_uvm", 2076672, {"nvidia"}},
           {"nvidia", 14381056, {}}} {
  if (!node.has_fabric()) return;
  all_.insert(all_.begin(), {"nvidia_peermem", 16384, {"nvidia", "ib_uverbs"}});
  all_.insert(all_.end(), {{"ib_umad", 40960, {"ib_core"}},
                           {"mlx5_ib", 495616, {"ib_uverbs", "ib_core", "mlx5_core"}},
                           {"ib_uverbs", 188416, {"ib_core"}},
                           {"ib_core", 507904, {}},
                           {"mlx5_core", 2494464, {}}});
}

const Module* Modules::find(std::string_view name) const {
  std::string spelled(name);
  std::ranges::replace(spelled, '-', '_');
  const auto found = std::ranges::find(all_, spelled, &Module::name);
  return found != all_.end() ? &*found : nullptr;
}

bool Modules::is_loaded(const Module& module) const {
  if (!module.is_nvidias()) return true;
  if (!node_.driver.is_loaded) return false;
  if (module.name == "nvidia") return true;
  if (module.name == "nvidia_peermem") return node_.driver.has_peer_memory;
  // CUDA loads nvidia_uvm by itself. A node with no display starts without the other two.
  if (module.name == "nvidia_uvm")
    return gpu_processes() > 0 || read_note(module.name) != "unloaded";
  return read_note(module.name) == "loaded";
}

Strings Modules::dependants(const Module& module) const {
  Strings names;
  for (const Module& other : all_) {
    if (std::ranges::count(other.needs, module.name) > 0 && is_loaded(other))
      names.push_back(other.name);
  }
  return names;
}

int Modules::use_count(const Module& module) const {
  int count = static_cast<int>(dependants(module).size());
  if (module.name == "nvidia" || module.name == "nvidia_uvm" || module.name == "nvidia_peermem")
    count += gpu_processes();
  if (module.name == "nvidia" && node_.has_nvlink() &&
      node_.driver.fabric_manager == vgpu::DriverState::kRunning)
    ++count;
  return count;
}

void Modules::load(const Module& module) {
  if (is_loaded(module)) return;
  if (!node_.driver.is_loaded) {
    // The module comes from the disk, where an upgrade has replaced it with the libraries.
    node_.driver.has_upgraded_module = node_.driver.has_upgraded_libraries;
    stage_kernel_lines({fmt::format("NVRM: loading NVIDIA UNIX x86_64 Kernel Module  {}",
                                    vgpu::module_release(node_))});
    set_loaded("nvidia", true);
    set_loaded("nvidia_uvm", true);  // As the driver's rule for udev does.
  }
  for (const std::string& name : module.needs) {
    if (name.starts_with("nvidia")) set_loaded(name, true);
  }
  set_loaded(module.name, true);
}

void Modules::unload(const Module& module) {
  set_loaded(module.name, false);
  if (module.name != "nvidia") return;
  // Only the driver remembers a power limit.
  for (vgpu::GpuState& gpu : node_.gpus) gpu.condition.power_limit_watts = vgpu::kMostWatts;
}

int Modules::gpu_processes() const {
  std::size_t count = 0;
  for (const vgpu::GpuState& gpu : node_.gpus) count += vgpu::processes_on(gpu).size();
  return static_cast<int>(count);
}

void Modules::set_loaded(const std::string& name, bool is_loaded) {
  if (name == "nvidia") {
    node_.driver.is_loaded = is_loaded;
  } else if (name == "nvidia_peermem") {
    node_.driver.has_peer_memory = is_loaded;
  } else {
    return write_note(name, is_loaded ? "loaded" : "unloaded");
  }
  if (node_.has_fabric()) vgpu::SysfsFolder(node_.index).write_modules();
}

}  // namespace rankdrill::admin
