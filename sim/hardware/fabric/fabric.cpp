#include "sim/hardware/fabric/fabric.h"

#include <fmt/format.h>

#include <atomic>

#include "base/clock.h"
#include "base/shared_file.h"
#include "sim/node_paths.h"

namespace rankdrill::vgpu {
namespace {

constexpr int kMostNodesOnAFabric = 128;
constexpr int kFirstAdapterLid = kFirstLeafLid + kMostLeaves;
// 198.18.0.0/15 is reserved for tests of networks. Each rail has a /24 of it.
constexpr std::uint32_t kFirstAddress = 198U << 24U | 18U << 16U | 1U;

template <class T>
T& must_map(const std::string& path) {
  T* const state = map_shared<T>(node_path::here(path.c_str()));
  if (state == nullptr) throw std::system_error(ENOENT, std::generic_category(), path);
  return *state;
}

std::optional<Port> if_it_exists(Port port) {
  const bool exists = port.node >= 0 && port.node < FabricState::of_this_cluster().nodes &&
                      port.index >= 0 && port.index < NodeState::of_this_node().adapter_count;
  return exists ? std::optional(port) : std::nullopt;
}

}  // namespace

FabricState& FabricState::of_this_cluster() {
  static auto& fabric = must_map<FabricState>(switches_file());
  return fabric;
}

// Two threads may both map a file, which does no harm.
NodeState& FabricState::node(int index) {
  static constinit std::array<std::atomic<NodeState*>, kMostNodesOnAFabric> mapped{};
  if (mapped.at(index) == nullptr) mapped.at(index) = &must_map<NodeState>(state_file_of(index));
  return *mapped.at(index);
}

std::string switches_file() { return fmt::format("{}/switches", node_path::kFabric); }

std::string state_file_of(int node) {
  return fmt::format("{}/node{}/state", node_path::kFabric, node);
}

std::string sysfs_folder_of(int node) {
  return fmt::format("{}/node{}/sys", node_path::kFabric, node);
}

std::string sockets_folder() { return fmt::format("{}/queue-pairs", node_path::kFabric); }

std::optional<Port> Port::with_lid(int lid) {
  const int number = lid - kFirstAdapterLid;
  if (number < 0) return std::nullopt;
  return if_it_exists({number % kMostNodesOnAFabric, number / kMostNodesOnAFabric});
}

std::optional<Port> Port::with_address(std::uint32_t address) {
  const std::uint32_t number = address - kFirstAddress;
  return if_it_exists({static_cast<int>(number % 256), static_cast<int>(number / 256)});
}

std::string Port::name() const { return fmt::format("mlx5_{}", index); }

std::string Port::bus_id() const {
  return fmt::format("{:04x}:{:02x}:00.0", kPciDomain, kFirstAdapterBus + index);
}

int Port::lid() const { return kFirstAdapterLid + index * kMostNodesOnAFabric + node; }

// Locally administered, so it is no real adapter's.
std::uint64_t Port::guid() const { return 0x02a1'0003'0000'0000ULL + 0x10ULL * lid(); }

std::uint32_t Port::address() const { return kFirstAddress + 256 * index + node; }

std::int64_t steady_ns() { return Clock::now().time_since_epoch() / std::chrono::nanoseconds(1); }

}  // namespace rankdrill::vgpu
