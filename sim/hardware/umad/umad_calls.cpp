// The calls of libibumad that would open the kernel's device and pass datagrams through it. Here a
// datagram is answered as it is sent. The real library does the rest, from the node's /sys.
#include <dirent.h>
#include <dlfcn.h>
#include <endian.h>
#include <fcntl.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <map>
#include <vector>

#include "sim/hardware/fabric/port_changes.h"
#include "sim/hardware/fabric/sysfs.h"
#include "sim/hardware/umad/datagram.h"

namespace rankdrill::vgpu::umad {
namespace {

enum Class { kLidRouted = 0x01, kAdministration = 0x03, kPerformance = 0x04, kDirected = 0x81 };
constexpr int kPermissiveLid = 0xffff;

struct OpenPort {
  Port port;
  std::deque<std::vector<std::uint8_t>> answers;
};

std::map<int, OpenPort>& open_ports() {
  static std::map<int, OpenPort> by_handle;
  return by_handle;
}

// The real library's, or libc's.
template <class Function>
Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// A directed datagram lists the port by which it leaves each device. It needs no subnet manager.
std::optional<Place> follow_path(std::optional<Place> at, std::span<const std::uint8_t> exits) {
  for (const int exit : exits) {
    if (!at || exit < 1 || exit > at->ports()) return std::nullopt;
    const Place leaving = at->at_port(exit);
    at =
        leaving.readings().physical_state == PhysicalState::kLinkUp ? leaving.peer() : std::nullopt;
  }
  return at;
}

// ibqueryerrors first asks the subnet manager for each path's service level. An empty table leaves
// it with level 0 for all, which is right here.
bool answer_as_subnet_administrator(const Bits& datagram) {
  constexpr std::uint64_t kPathRecord = 0x35;
  constexpr Field kIsResponse = {24, 1};
  if (datagram.get({128, 16}) != kPathRecord) datagram.set({33, 15}, kUnsupportedAttribute);
  datagram.set(kIsResponse, 1);
  return FabricState::of_this_cluster().has_subnet_manager;
}

// Returns whether anything answers.
bool answer_in_place(Port own, int lid, std::span<std::uint8_t> bytes) {
  constexpr std::size_t kData = 64;
  constexpr std::size_t kSubnetDataBytes = 64;
  constexpr std::size_t kFirstExit = 129;
  constexpr std::size_t kMostHops = 63;
  constexpr std::uint64_t kSet = 0x02;
  constexpr std::uint64_t kGetResponse = 0x81;
  const Bits datagram(bytes);
  const std::uint64_t kind = datagram.get({8, 8});
  const bool starts_here = kind == kDirected && (lid == kPermissiveLid || lid == 0);
  std::optional<Place> entry =
      starts_here ? Place{.adapter = own} : Place::reached_by_lid(own, lid);
  if (kind == kDirected)
    entry =
        follow_path(entry, bytes.subspan(kFirstExit, std::min(datagram.get({56, 8}), kMostHops)));
  if (entry && kind == kAdministration) return answer_as_subnet_administrator(datagram);
  if (!entry || (kind != kPerformance && kind != kLidRouted && kind != kDirected)) return false;

  const Query query{.entry = *entry,
                    .sets = datagram.get({24, 8}) == kSet,
                    .attribute = static_cast<int>(datagram.get({128, 16})),
                    .modifier = static_cast<int>(datagram.get({176, 16})),
                    .data = Bits(kind == kPerformance ? bytes.subspan(kData)
                                                      : bytes.subspan(kData, kSubnetDataBytes))};
  datagram.set({33, 15}, kind == kPerformance ? answer_as_performance_agent(query)
                                              : answer_as_subnet_agent(query));
  datagram.set({24, 8}, kGetResponse);
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are clearer.
extern "C" {

// Every tool starts with this.
int umad_init() {
  for (int index = 0; index < NodeState::of_this_node().adapter_count; ++index)
    announce_if_changed(Port::of_this_node(index));
  return 0;
}

// The size of the header, which depends on the kernel's release. This is that of any recent one.
std::size_t umad_size() { return sizeof(ib_user_mad); }
void* umad_get_mad(void* packet) { return static_cast<ib_user_mad*>(packet) + 1; }

// RoCE has no management datagrams, so perfquery does not work on it.
int umad_open_port(const char* adapter, int number) {
  umad_port_t found{};
  const int error =
      next_definition<decltype(umad_get_port)>("umad_get_port")(adapter, number, &found);
  if (error < 0 || NodeState::of_this_node().fabric != Fabric::kInfiniBand) return -ENODEV;
  const std::string_view name = static_cast<const char*>(found.ca_name);
  const int handle = open_ports().empty() ? 0 : open_ports().rbegin()->first + 1;
  open_ports()[handle].port = Port::of_this_node(name.back() - '0');
  next_definition<decltype(umad_release_port)>("umad_release_port")(&found);
  return handle;
}

int umad_close_port(int handle) { return open_ports().erase(handle) > 0 ? 0 : -EINVAL; }

// NOLINTNEXTLINE(modernize-avoid-c-arrays): as libibumad declares it.
int umad_register(int /*handle*/, int kind, int /*version*/, std::uint8_t /*rmpp*/,
                  long /*methods*/[2]) {
  return kind;
}

int umad_send(int handle, int agent, void* packet, int /*bytes*/, int /*timeout_ms*/,
              int /*retries*/) {
  const auto port = open_ports().find(handle);
  if (port == open_ports().end()) return -(errno = EINVAL);
  const auto* const first = static_cast<const std::uint8_t*>(packet);
  std::vector<std::uint8_t>& answer =
      port->second.answers.emplace_back(first, first + umad_size() + kDatagramBytes);
  auto* const header = reinterpret_cast<ib_user_mad*>(answer.data());
  header->agent_id = agent;
  header->length = answer.size();
  const bool is_answered = answer_in_place(port->second.port, be16toh(header->addr.lid),
                                           std::span(answer).subspan(umad_size()));
  header->status = is_answered ? 0 : ETIMEDOUT;
  return 0;
}

int umad_recv(int handle, void* packet, int* bytes, int /*timeout_ms*/) {
  const auto port = open_ports().find(handle);
  if (port == open_ports().end() || port->second.answers.empty()) return -(errno = ETIMEDOUT);
  std::ranges::copy(port->second.answers.front(), static_cast<std::uint8_t*>(packet));
  port->second.answers.pop_front();
  *bytes = kDatagramBytes;
  return static_cast<int>(static_cast<ib_user_mad*>(packet)->agent_id);
}

DIR* opendir(const char* path) {
  return next_definition<decltype(opendir)>("opendir")(own_sysfs_path(path).c_str());
}

int scandir(const char* path, dirent*** entries, int (*keeps)(const dirent*),
            int (*order)(const dirent**, const dirent**)) {
  return next_definition<decltype(scandir)>("scandir")(own_sysfs_path(path).c_str(), entries, keeps,
                                                       order);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// libc declares it as variadic, and on x86-64 that is called in the same way.
int open_in_own_sysfs(const char* path, int flags, mode_t mode) __asm__("open");
int open_in_own_sysfs(const char* path, int flags, mode_t mode) {
  return openat(AT_FDCWD, own_sysfs_path(path).c_str(), flags, mode);
}

}  // namespace rankdrill::vgpu::umad
