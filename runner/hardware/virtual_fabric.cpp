#include "runner/hardware/virtual_fabric.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/shared_file.h"
#include "runner/cluster/host_tools.h"
#include "runner/files/folders.h"
#include "sim/hardware/fabric/port_readings.h"
#include "sim/hardware/fabric/sysfs.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

// From ibverbs-utils and perftest, and then from infiniband-diags.
constexpr std::array kVerbsTools = {"ibv_devices",  "ibv_devinfo", "ibv_rc_pingpong",
                                    "ib_write_bw",  "ib_read_bw",  "ib_send_bw",
                                    "ib_write_lat", "ib_read_lat", "ib_send_lat"};
constexpr std::array kManagementTools = {"ibstat",     "perfquery",     "ibportstate",   "smpquery",
                                         "iblinkinfo", "ibnetdiscover", "ibqueryerrors", "sminfo",
                                         "ibhosts",    "ibswitches"};

vgpu::FabricState switches_of(const World& world) {
  const int nodes = world.layout.cluster_nodes();
  const int most = vgpu::kMostAdaptersOnALeaf / world.fabric.adapters_per_node;
  // Half the job's nodes are on the first leaf, so that even two cross an uplink.
  const int wanted = world.fabric.has_one_leaf ? nodes : (world.layout.nodes + 1) / 2;
  vgpu::FabricState fabric{.nodes = nodes,
                           .nodes_per_leaf = std::clamp(
                               wanted, (nodes + vgpu::kMostLeaves - 1) / vgpu::kMostLeaves, most),
                           .has_subnet_manager = world.fabric.has_subnet_manager,
                           .built_at_ns = vgpu::steady_ns()};
  fabric.uplinks.front().spare_gbps = world.fabric.spare_uplink_gbps;
  return fabric;
}

vgpu::Adapter as_it_starts(const vgpu::AdapterCondition& condition, const FabricPlan& fabric) {
  vgpu::Adapter adapter{.condition = condition};
  const bool is_managed = fabric.kind == Fabric::kRoce || fabric.has_subnet_manager;
  adapter.condition.is_configured =
      condition.has_signal && condition.is_enabled && (condition.is_configured || is_managed);
  adapter.has_lid = adapter.condition.is_configured;
  adapter.announced = vgpu::state_of(adapter);
  return adapter;
}

// The adapter takes a soft limit that equals the hard one for no limit, so a fault's must be lower.
void check_locked_memory(int kib) {
  rlimit limit{};
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_max > rlim_t{1024} * kib) return;
  throw CannotRun(fmt::format(
      "this drill lowers the limit on locked memory to {} KiB, and yours is already {} KiB; "
      "raise memlock in /etc/security/limits.conf, or give Docker --ulimit memlock=-1",
      kib, limit.rlim_max / 1024));
}

// Each is the host's own program, with our library preloaded in front of rdma-core's.
void wrap_tools(const NodeFiles& files) {
  const std::string libraries =
      fmt::format("{}{}/{}", files.seen, node_path::kPrograms, kDriverFolder);
  const auto wrap = [&](const char* name, const std::string& library) {
    write_file(files.file(fmt::format("{}/{}", node_path::kTools, name)),
               fmt::format("#!/bin/sh\n"
                           "library={}\n"
                           "[ -e \"$library\" ] || {{ echo \"{}: this node has no "
                           "${{library##*/}}\" >&2; exit 127; }}\n"
                           "LD_PRELOAD=\"$library${{LD_PRELOAD:+:$LD_PRELOAD}}\" "
                           "PATH=/usr/sbin:/usr/bin exec {} \"$@\"\n",
                           shell_quoted(library), name, name),
               0755);
  };
  for (const char* name : kVerbsTools) wrap(name, files.seen + node_path::kVerbsLibrary);
  for (const char* name : kManagementTools) wrap(name, libraries + "/libvirtual-umad.so.1");
}

}  // namespace

void check_fabric_tools() {
  check_host_tools({{"ibstat", "infiniband-diags"},
                    {"ibv_devinfo", "ibverbs-utils"},
                    {"ib_write_bw", "perftest"}});
}

bool has_fabric_tools() try {
  check_fabric_tools();
  return true;
} catch (const CannotRun&) {
  return false;
}

void lift_limit_on_locked_memory() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_MEMLOCK, &limit);
}

void install_fabric(const World& world, const Node& node, const NodeFiles& files,
                    vgpu::NodeState state) {
  if (node.locked_memory_kib) check_locked_memory(*node.locked_memory_kib);
  state.fabric = world.fabric.kind;
  state.adapter_count = world.fabric.adapters_per_node;
  for (const auto& [index, condition] : node.adapters)
    state.adapters.at(index) = as_it_starts(condition, world.fabric);
  write_shared(files.file(vgpu::state_file_of(node.index)), state);
  files.link(node_path::kGpus, files.seen + vgpu::state_file_of(node.index));
  if (node.index == 0) {
    write_shared(files.file(vgpu::switches_file()), switches_of(world));
    fs::create_directories(files.written + vgpu::sockets_folder());
  }

  vgpu::create_sysfs(files.written, state);
  if (!files.seen.empty()) files.link("/sys", files.seen + vgpu::sysfs_folder_of(node.index));
  if (node.has_verbs_library) {
    files.link(node_path::kVerbsLibrary, fmt::format("{}{}/{}/libvirtual-verbs.so.1", files.seen,
                                                     node_path::kPrograms, kDriverFolder));
  }
  wrap_tools(files);
}

}  // namespace rankdrill
