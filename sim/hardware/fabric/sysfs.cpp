#include "sim/hardware/fabric/sysfs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "sim/hardware/fabric/port_readings.h"
#include "sim/hardware/readings.h"
#include "sim/node_paths.h"

namespace rankdrill::vgpu {
namespace {

using Attributes = std::initializer_list<std::pair<std::string, std::string>>;

// In place, so that a reader never finds a file empty, or a stray one beside it.
void write_attributes(const fs::path& folder, Attributes attributes) {
  fs::create_directories(folder);
  for (const auto& [name, value] : attributes) {
    const Descriptor file = open_file(folder / name, O_WRONLY | O_CREAT);
    write_all(file.get(), value + "\n", name);
    checked(ftruncate(file.get(), std::ssize(value) + 1), name);
  }
}

std::string guid_text(std::uint64_t guid) {
  return fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", guid >> 48U, guid >> 32U & 0xffffU,
                     guid >> 16U & 0xffffU, guid & 0xffffU);
}

fs::path adapter_folder(const fs::path& sys, int adapter) {
  return sys / "class/infiniband" / Port{.index = adapter}.name();
}

void write_port_counters(const fs::path& sys, const NodeState& node, int index) {
  const Adapter& adapter = node.adapters.at(index);
  if (adapter.condition.has_failed) return;
  const PortCounters& counters = adapter.counters;
  const fs::path port = adapter_folder(sys, index) / "ports/1";
  using std::to_string;
  // Data is counted in words of four bytes.
  write_attributes(port / "counters", {{"port_xmit_data", to_string(counters.sent_bytes / 4)},
                                       {"port_rcv_data", to_string(counters.received_bytes / 4)},
                                       {"port_xmit_packets", to_string(counters.sent_packets)},
                                       {"port_rcv_packets", to_string(counters.received_packets)},
                                       {"port_xmit_wait", to_string(counters.wait_ticks)},
                                       {"symbol_error", to_string(counters.symbol_errors)},
                                       {"link_downed", to_string(counters.link_downs)}});
  write_attributes(port / "hw_counters",
                   {{"local_ack_timeout_err", to_string(adapter.ack_timeouts)},
                    {"req_cqe_error", to_string(adapter.failed_requests)}});
}

// The driver takes an adapter that has failed out of /sys.
void write_port_state(const fs::path& sys, const NodeState& node, int index) {
  if (node.adapters.at(index).condition.has_failed) {
    fs::remove_all(adapter_folder(sys, index));
    return;
  }
  constexpr std::array kStates = {"", "DOWN", "INIT", "ARMED", "ACTIVE"};
  constexpr std::array kPhysicalStates = {"", "", "Polling", "Disabled", "", "LinkUp"};
  const PortReadings now = readings_of(node, index);
  const int state = static_cast<int>(now.state);
  const int physical = static_cast<int>(now.physical_state);
  write_attributes(
      adapter_folder(sys, index) / "ports/1",
      {{"state", fmt::format("{}: {}", state, kStates.at(state))},
       {"phys_state", fmt::format("{}: {}", physical, kPhysicalStates.at(physical))},
       {"rate", fmt::format("{} Gb/sec ({}X {})", now.gbps(), now.lanes, info_of(now.speed).name)},
       {"lid", fmt::format("{:#x}", now.lid)},
       {"sm_lid", fmt::format("{:#x}", now.subnet_manager_lid)},
       {"cap_mask", fmt::format("{:#010x}", now.capabilities)}});
  write_port_counters(sys, node, index);
}

void write_driver_modules(const fs::path& sys, const NodeState& node) {
  const DriverState& driver = node.driver;
  for (const auto& [module, is_loaded] : {std::pair{"module/nvidia", driver.is_loaded},
                                          {"module/nvidia_peermem", driver.has_peer_memory}}) {
    if (is_loaded) write_attributes(sys / module, {{"version", module_release(node)}});
    if (!is_loaded) fs::remove_all(sys / module);
  }
}

void create_adapter(const fs::path& sys, const NodeState& node, int index, const fs::path& device) {
  const Port port{node.index, index};
  const fs::path folder = adapter_folder(sys, index);
  write_attributes(folder, {{"node_type", "1: CA"},
                            {"node_desc", fmt::format("node{} {}", node.index, port.name())},
                            {"hca_type", fmt::format("MT{}", kConnectX6)},
                            {"fw_ver", kFirmwareVersion},
                            {"hw_rev", "0x0"},
                            {"board_id", kBoardId},
                            {"node_guid", guid_text(port.guid())},
                            {"sys_image_guid", guid_text(port.guid())}});
  fs::create_directory_symlink(device, folder / "device");
  write_attributes(folder / "ports/1",
                   {{"link_layer", node.fabric == Fabric::kRoce ? "Ethernet" : "InfiniBand"},
                    {"lid_mask_count", "0"},
                    {"sm_sl", "0"}});
  write_attributes(folder / "ports/1/pkeys", {{"0", "0xffff"}});
  for (const char* never_moves :
       {"link_error_recovery", "port_rcv_errors", "port_rcv_remote_physical_errors",
        "port_xmit_discards", "local_link_integrity_errors", "excessive_buffer_overrun_errors"})
    write_attributes(folder / "ports/1/counters", {{never_moves, "0"}});
  for (int entry = 0; entry < kGidTableSize; ++entry) {
    const std::string name = std::to_string(entry);
    const std::optional<Gid> gid = gid_of(node.fabric, port, entry);
    const Gid shown = gid.value_or(Gid{});
    write_attributes(folder / "ports/1/gids",
                     {{name, guid_text(shown.prefix) + ":" + guid_text(shown.interface)}});
    if (gid)
      write_attributes(folder / "ports/1/gid_attrs/types",
                       {{name, gid->is_roce_v2 ? "RoCE v2" : "IB/RoCE v1"}});
  }
  write_port_state(sys, node, index);
}

// NCCL finds a device through its bus, and reads the way from there up to the CPU. All a node's
// GPUs and adapters are behind one PCIe switch, so it can use GPUDirect between any two.
class PcieTree {
 public:
  struct Identity {
    const char *kind, *vendor, *device;
  };

  explicit PcieTree(fs::path sys) : sys_(std::move(sys)) {
    fs::create_directories(sys_ / "bus/pci");
    fs::create_directories(sys_ / "class/pci_bus");
    const fs::path root = fmt::format("devices/pci{:04x}:00", kPciDomain);
    switch_ = add(add(root, 0, 1, {"0x060400", "0x8086", "0x347a"}), 1, 0, kSwitchPort);
  }

  // Gives its folder, within /sys.
  fs::path plug_in(unsigned bus, Identity identity, PcieLink link = {}) {
    return add(add(switch_, 2, slots_++, kSwitchPort), bus, 0, identity, link);
  }

 private:
  static constexpr Identity kSwitchPort = {"0x060400", "0x1000", "0xc010"};

  fs::path add(const fs::path& parent, unsigned bus, int slot, Identity identity,
               PcieLink link = {}) const {
    const std::string bus_name = fmt::format("{:04x}:{:02x}", kPciDomain, bus);
    if (fs::create_directories(sys_ / parent / "pci_bus" / bus_name))
      fs::create_directory_symlink("../.." / parent / "pci_bus" / bus_name,
                                   sys_ / "class/pci_bus" / bus_name);
    fs::path folder = parent / fmt::format("{}:{:02x}.0", bus_name, slot);
    const auto speed_of = [](PcieLink each) {
      constexpr std::array kGigatransfers = {2.5, 5.0, 8.0, 16.0};
      return fmt::format("{:.1f} GT/s PCIe", kGigatransfers.at(each.generation - 1));
    };
    write_attributes(sys_ / folder, {{"class", identity.kind},
                                     {"vendor", identity.vendor},
                                     {"device", identity.device},
                                     {"subsystem_vendor", identity.vendor},
                                     {"subsystem_device", "0x0000"},
                                     {"numa_node", "-1"},
                                     {"max_link_speed", speed_of({})},
                                     {"max_link_width", std::to_string(PcieLink{}.lanes)},
                                     {"current_link_speed", speed_of(link)},
                                     {"current_link_width", std::to_string(link.lanes)}});
    fs::create_directory_symlink(fs::path("bus/pci").lexically_relative(folder),
                                 sys_ / folder / "subsystem");
    return folder;
  }

  fs::path sys_, switch_;
  int slots_ = 0;
};

}  // namespace

void create_sysfs(const std::string& root, const NodeState& node) {
  const fs::path sys = root + sysfs_folder_of(node.index);
  PcieTree tree(sys);
  for (int gpu = 0; gpu < node.count; ++gpu)
    tree.plug_in(kFirstPciBus + gpu, {"0x030200", "0x10de", "0x20b0"},
                 node.gpus.at(gpu).condition.pcie);
  const char* const kind = node.fabric == Fabric::kRoce ? "0x020000" : "0x020700";
  for (int index = 0; index < node.adapter_count; ++index) {
    const fs::path device = tree.plug_in(kFirstAdapterBus + index, {kind, "0x15b3", "0x101b"});
    create_adapter(sys, node, index, sys / device);
  }
  write_driver_modules(sys, node);
}

SysfsFolder::SysfsFolder(int node)
    : node_(FabricState::node(node)),
      folder_(node_path::here(sysfs_folder_of(node).c_str())),
      lock_(open_file(folder_, O_RDONLY)) {
  while (flock(lock_.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
}

// A child that was forked meanwhile has the descriptor too, so closing it would not be enough.
SysfsFolder::~SysfsFolder() { flock(lock_.get(), LOCK_UN); }

void SysfsFolder::write_port(int adapter) const { write_port_state(folder_, node_, adapter); }

void SysfsFolder::write_counters(int adapter) const {
  write_port_counters(folder_, node_, adapter);
}

void SysfsFolder::write_modules() const { write_driver_modules(folder_, node_); }

std::string own_sysfs_path(std::string_view path) {
  constexpr std::string_view kSys = "/sys";
  constexpr std::array kOwn = {"/sys/class/infiniband", "/sys/class/pci_bus", "/sys/module/nv",
                               "/sys/kernel/mm/memory_peers"};
  if (std::ranges::none_of(kOwn, [&](const char* each) { return path.starts_with(each); }) ||
      !NodeState::of_this_node().has_fabric())
    return std::string(path);
  return node_path::here(sysfs_folder_of(NodeState::of_this_node().index).c_str())
      .append(path.substr(kSys.size()));
}

}  // namespace rankdrill::vgpu
