#include "sim/hardware/fabric/port_changes.h"

#include <atomic>

#include "sim/hardware/fabric/port_readings.h"
#include "sim/hardware/fabric/sysfs.h"
#include "sim/hardware/kernel_records.h"
#include "sim/kernel_log.h"

namespace rankdrill::vgpu {
namespace {

void announce(Port port, PortState state) {
  Adapter& adapter = port.adapter();
  if (state == adapter.announced) return;
  if (state == PortState::kDown) ++std::atomic_ref(adapter.counters.link_downs);
  // Verbs has an event only for a port that becomes active, or stops being so.
  if (state == PortState::kActive || adapter.announced == PortState::kActive)
    ++std::atomic_ref(adapter.announcements);
  adapter.announced = state;
  if (port.node != NodeState::of_this_node().index) return;
  stage_kernel_lines(adapter.condition.has_failed ? adapter_failure_records(port)
                                                  : Strings{port_state_record(port, state)});
}

}  // namespace

void change_adapter(Port port, const std::function<void(Adapter&)>& change) {
  const SysfsFolder sysfs(port.node);
  Adapter& adapter = port.adapter();
  AdapterCondition& condition = adapter.condition;
  change(adapter);
  const bool is_managed = NodeState::of_this_node().fabric == Fabric::kRoce ||
                          FabricState::of_this_cluster().has_subnet_manager;
  if (!condition.has_signal || !condition.is_enabled) condition.is_configured = false;
  if (state_of(adapter) == PortState::kInitializing && is_managed) {
    if (NodeState::of_this_node().fabric != Fabric::kRoce) announce(port, PortState::kInitializing);
    condition.is_configured = adapter.has_lid = true;
  }
  announce(port, state_of(adapter));
  sysfs.write_port(port.index);
}

void announce_if_changed(Port port) {
  if (state_of(port.adapter()) != port.adapter().announced) change_adapter(port, [](Adapter&) {});
}

void retrain(Port port) {
  change_adapter(port, [](Adapter& adapter) { adapter.condition.is_enabled = false; });
  change_adapter(port, [](Adapter& adapter) { adapter.condition.retrain(); });
}

void set_subnet_manager(bool is_running) {
  FabricState& fabric = FabricState::of_this_cluster();
  fabric.has_subnet_manager = is_running;
  for (int node = 0; node < fabric.nodes; ++node) {
    for (int index = 0; index < NodeState::of_this_node().adapter_count; ++index)
      change_adapter({node, index}, [](Adapter&) {});
  }
}

}  // namespace rankdrill::vgpu
