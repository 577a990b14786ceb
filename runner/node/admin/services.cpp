#include "runner/node/admin/services.h"

#include <fmt/format.h>

#include <string_view>

#include "runner/node/admin/notes.h"
#include "sim/hardware/fabric/port_changes.h"
#include "sim/hardware/readings.h"

namespace rankdrill::admin {
namespace {

using vgpu::DriverState;

// Its package is upgraded with the driver's libraries, unless it has gone its own way.
std::string_view fabric_manager_release(const vgpu::NodeState& node) {
  if (node.driver.fabric_manager != DriverState::kWrongRelease) return vgpu::library_release(node);
  return node.driver.has_upgraded_module ? vgpu::driver_release(node.driver_cuda_version)
                                         : vgpu::kUpgradedDriverRelease;
}

std::optional<std::string> fabric_manager_obstacle(const vgpu::NodeState& node) {
  if (!node.driver.is_loaded) {
    return "request to query NVSwitch device information from NVSwitch driver failed with "
           "error:Failed to load the requested module [NV_ERR_MODULE_LOAD_FAILED]";
  }
  if (fabric_manager_release(node) == vgpu::module_release(node)) return std::nullopt;
  return fmt::format(
      "fabric manager NVIDIA GPU driver interface version {} don't match with driver version "
      "{}. Please update with matching NVIDIA driver package.",
      fabric_manager_release(node), vgpu::module_release(node));
}

Service fabric_manager_service(vgpu::NodeState& node) {
  DriverState::FabricManager& state = node.driver.fabric_manager;
  return {
      "nvidia-fabricmanager.service",
      "NVIDIA fabric manager service",
      {.name = "nv-fabricmanager",
       .greeting =
           "Successfully configured all the available GPUs and NVSwitches to route NVLink traffic.",
       .is_running = [&state] { return state == DriverState::kRunning; },
       .set_running =
           [&state](bool runs) { state = runs ? DriverState::kRunning : DriverState::kStopped; },
       .obstacle = [&node] { return fabric_manager_obstacle(node); },
       .failed_at_boot = state == DriverState::kWrongRelease}};
}

Service subnet_manager_service() {
  return {"opensm.service",
          "Starts the OpenSM InfiniBand fabric Subnet Manager",
          {.name = "OpenSM",
           .greeting = "SUBNET UP",
           .is_running = [] { return vgpu::FabricState::of_this_cluster().has_subnet_manager; },
           .set_running = vgpu::set_subnet_manager,
           .obstacle = [] { return std::nullopt; }}};
}

}  // namespace

// Empty unless its latest start failed.
std::string Service::failure() const {
  if (daemon.is_running()) return "";
  return read_note(unit + ".failure")
      .value_or(daemon.failed_at_boot ? daemon.obstacle().value_or("") : "");
}

Service::State Service::state() const {
  if (daemon.is_running()) return kActive;
  return failure().empty() ? kInactive : kFailed;
}

Strings Service::journal() const {
  const auto by_systemd = [](const std::string& text) { return "systemd[1]: " + text; };
  const auto by_daemon = [&](const std::string& text) { return daemon.name + ": " + text; };
  const std::string starting = by_systemd(fmt::format("Starting {}...", description));
  if (state() == kActive)
    return {starting, by_daemon(daemon.greeting),
            by_systemd(fmt::format("Started {}.", description))};
  if (state() == kInactive) return {by_systemd(fmt::format("Stopped {}.", description))};
  return {starting, by_daemon(failure()), by_systemd(unit + ": Failed with result 'exit-code'."),
          by_systemd(fmt::format("Failed to start {}.", description))};
}

bool Service::start() const {
  if (daemon.is_running()) return true;
  set_enabled(is_enabled());
  const std::optional<std::string> obstacle = daemon.obstacle();
  write_note(unit + ".failure", obstacle.value_or(""));
  if (!obstacle) daemon.set_running(true);
  return !obstacle;
}

void Service::stop() const {
  if (!daemon.is_running()) return;
  set_enabled(is_enabled());
  daemon.set_running(false);
}

bool Service::is_enabled() const {
  const std::optional<std::string> note = read_note(unit + ".boot");
  return note ? *note == "enabled" : state() != kInactive;
}

void Service::set_enabled(bool is_enabled) const {
  write_note(unit + ".boot", is_enabled ? "enabled" : "disabled");
}

std::vector<Service> services_of(vgpu::NodeState& node) {
  std::vector<Service> services;
  if (node.has_nvlink()) services.push_back(fabric_manager_service(node));
  if (node.fabric == vgpu::Fabric::kInfiniBand && node.index == 0)
    services.push_back(subnet_manager_service());
  return services;
}

}  // namespace rankdrill::admin
