// The calls that find, open and describe the node's adapters, and that report their events.
#include <endian.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "base/text.h"
#include "sim/hardware/fabric/port_changes.h"
#include "sim/hardware/fabric/port_readings.h"
#include "sim/hardware/fabric/sysfs.h"
#include "sim/hardware/verbs/engine.h"
#include "sim/hardware/verbs/queue_calls.h"

#undef ibv_query_port  // verbs.h has a macro in front of the function.

namespace rankdrill::vgpu::verbs {
namespace {

Port port_of(const ibv_device* device) {
  return Port::of_this_node(static_cast<const Device*>(device)->index);
}

// They are kept for good, since an open device points to its own after the list has been freed.
Device& device_numbered(int index) {
  static std::array<Device, kAdaptersPerNode> all = [] {
    std::array<Device, kAdaptersPerNode> devices{};
    for (int number = 0; Device & each : devices) {
      each.index = number++;
      each.node_type = IBV_NODE_CA;
      const std::string name = Port{.index = each.index}.name();
      fmt::format_to(static_cast<char*>(each.name), "{}", name);
      fmt::format_to(static_cast<char*>(each.dev_name), "uverbs{}", each.index);
      fmt::format_to(static_cast<char*>(each.ibdev_path), "/sys/class/infiniband/{}", name);
    }
    return devices;
  }();
  return all.at(index);
}

// A caller's structure is as long as its own header had it.
int describe_port(ibv_context* context, std::uint8_t number, ibv_port_attr* out, std::size_t size) {
  const Port port = port_of(context->device);
  if (number != 1) return EINVAL;
  if (port.adapter().condition.has_failed) return EIO;
  const PortReadings now = readings_of(port);
  const bool is_roce = NodeState::of_this_node().fabric == Fabric::kRoce;
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the MTUs are set below.
  ibv_port_attr all{};
  all.state = static_cast<ibv_port_state>(now.state);
  all.phys_state = static_cast<std::uint8_t>(now.physical_state);
  all.max_mtu = all.active_mtu = IBV_MTU_4096;
  all.gid_tbl_len = kGidTableSize;
  all.port_cap_flags = now.capabilities;
  all.max_msg_sz = 1U << 30U;
  all.pkey_tbl_len = 1;
  all.lid = now.lid;
  all.sm_lid = now.subnet_manager_lid;
  all.max_vl_num = is_roce ? 0 : 3;
  all.active_width = now.width_code();
  all.active_speed = info_of(now.speed).verbs_code;
  all.link_layer = is_roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND;
  std::memset(out, 0, size);
  std::memcpy(out, &all, std::min(size, sizeof all));
  return 0;
}

std::optional<Gid> gid_at(const ibv_context* context, std::uint32_t entry) {
  return gid_of(NodeState::of_this_node().fabric, port_of(context->device),
                static_cast<int>(entry));
}

ibv_gid as_bytes(const Gid& gid) {
  ibv_gid bytes{};
  bytes.global = {htobe64(gid.prefix), htobe64(gid.interface)};
  return bytes;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are clearer.
extern "C" {

void virtual_verbs_set_hooks(const VerbsHooks* hooks) { Engine::set_hooks(*hooks); }

bool mlx5dv_is_supported(ibv_device* /*device*/) { return true; }

int ibv_fork_init() { return 0; }

// The driver has taken away an adapter that has failed.
ibv_device** ibv_get_device_list(int* count) {
  const NodeState& node = NodeState::of_this_node();
  auto** const list = new ibv_device*[kAdaptersPerNode + 1]();
  int listed = 0;
  for (int index = 0; index < node.adapter_count; ++index) {
    if (!node.adapters.at(index).condition.has_failed) list[listed++] = &device_numbered(index);
  }
  if (count != nullptr) *count = listed;
  return list;
}

void ibv_free_device_list(ibv_device** list) { delete[] list; }

const char* ibv_get_device_name(ibv_device* device) {
  return static_cast<const char*>(device->name);
}

__be64 ibv_get_device_guid(ibv_device* device) { return htobe64(port_of(device).guid()); }

ibv_context* ibv_open_device(ibv_device* device) {
  return made_or_null([&] {
    const Port port = port_of(device);
    announce_if_changed(port);
    const auto held = Engine::instance().lock();
    OpenDevice& open = Engine::instance().devices.emplace_back();
    static_cast<verbs_context&>(open) = {};
    open.port = port;
    open.announcements_seen = port.adapter().announcements;
    open.was_active = port.adapter().announced == PortState::kActive;
    fcntl(open.events.write.get(), F_SETFL, O_NONBLOCK);
    open.sz = sizeof(verbs_context);
    open.query_port = describe_port;
    open.context.device = device;
    open.context.async_fd = open.events.read.get();
    open.context.num_comp_vectors = 1;
    open.context.abi_compat = __VERBS_ABI_IS_EXTENDED;
    add_queue_calls(open);
    return &open.context;
  });
}

int ibv_close_device(ibv_context* context) {
  const auto held = Engine::instance().lock();
  Engine::instance().devices.remove_if(
      [&](const OpenDevice& each) { return &each.context == context; });
  return 0;
}

int ibv_query_device(ibv_context* context, ibv_device_attr* out) {
  *out = {};
  fmt::format_to(static_cast<char*>(out->fw_ver), "{}", kFirmwareVersion);
  out->node_guid = out->sys_image_guid = ibv_get_device_guid(context->device);
  out->max_mr_size = UINT64_MAX;
  out->page_size_cap = ~std::uint64_t{0xfff};
  out->vendor_id = kMellanoxOui;
  out->vendor_part_id = kConnectX6;
  out->max_qp = 131'072;
  out->max_qp_wr = 32'768;
  out->max_sge = out->max_sge_rd = 1;
  out->max_cq = out->max_mr = out->max_pd = 8'388'608;
  out->max_cqe = 4'194'303;
  out->max_qp_rd_atom = out->max_qp_init_rd_atom = 16;
  out->max_pkeys = out->phys_port_cnt = 1;
  return 0;
}

// This entry point is for the oldest form of the structure.
int ibv_query_port(ibv_context* context, std::uint8_t number, _compat_ibv_port_attr* out) {
  return describe_port(context, number, reinterpret_cast<ibv_port_attr*>(out),
                       offsetof(ibv_port_attr, flags));
}

int ibv_query_pkey(ibv_context* /*context*/, std::uint8_t /*port*/, int entry, __be16* key) {
  *key = 0xffff;
  return entry == 0 ? 0 : -1;
}

int ibv_query_gid(ibv_context* context, std::uint8_t /*port*/, int entry, ibv_gid* out) {
  *out = as_bytes(gid_at(context, entry).value_or(Gid{}));
  return entry >= 0 && entry < kGidTableSize ? 0 : -1;
}

// rdma-core keeps this for its own programs, such as ibv_devinfo.
int ibv_query_gid_type(ibv_context* context, std::uint8_t /*port*/, unsigned entry, int* is_v2) {
  *is_v2 = gid_at(context, entry).value_or(Gid{}).is_roce_v2 ? 1 : 0;
  return 0;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the name is verbs'.
int _ibv_query_gid_ex(ibv_context* context, std::uint32_t port, std::uint32_t entry,
                      ibv_gid_entry* out, std::uint32_t /*flags*/, std::size_t /*size*/) {
  const std::optional<Gid> gid = gid_at(context, entry);
  if (!gid) return entry < kGidTableSize ? ENODATA : EINVAL;
  const ibv_gid_type type = NodeState::of_this_node().fabric != Fabric::kRoce ? IBV_GID_TYPE_IB
                            : gid->is_roce_v2                                 ? IBV_GID_TYPE_ROCE_V2
                                              : IBV_GID_TYPE_ROCE_V1;
  *out = {as_bytes(*gid), entry, port, type, 0};
  return 0;
}

int ibv_read_sysfs_file(const char* folder, const char* name, char* out, std::size_t size) try {
  const std::string text(trim(read_file(own_sysfs_path(fmt::format("{}/{}", folder, name)))));
  return std::snprintf(out, size, "%s", text.c_str());
} catch (const std::system_error&) {
  return -1;
}

int ibv_get_async_event(ibv_context* context, ibv_async_event* event) {
  ssize_t bytes = 0;
  do {
    bytes = read(context->async_fd, event, sizeof *event);
  } while (bytes < 0 && errno == EINTR);
  return bytes > 0 ? 0 : -1;
}

void ibv_ack_async_event(ibv_async_event* /*event*/) {}

// In rdma-core's words.
const char* ibv_event_type_str(ibv_event_type type) {
  if (type == IBV_EVENT_PORT_ERR) return "port error";
  if (type == IBV_EVENT_PORT_ACTIVE) return "port active";
  if (type == IBV_EVENT_DEVICE_FATAL) return "local catastrophic error";
  return type == IBV_EVENT_QP_ACCESS_ERR ? "local access violation work queue error" : "unknown";
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace rankdrill::vgpu::verbs
