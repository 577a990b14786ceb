#include "sim/hardware/node_state.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "base/random.h"
#include "base/shared_file.h"
#include "base/text.h"
#include "sim/node_paths.h"

namespace rankdrill::vgpu {

bool ProcessMemory::is_live() const {
  if (pid <= 0 || kill(pid, 0) != 0) return false;
  if (pid == getpid()) return true;
  // A process that has ended keeps its pid until its parent reaps it, but has no program any more.
  const std::string program = fmt::format("/proc/{}/exe", pid);
  return access(program.c_str(), F_OK) == 0 || errno != ENOENT;
}

std::int64_t GpuState::used() const {
  std::int64_t bytes = 0;
  for (const ProcessMemory& each : holdings) bytes += each.is_live() ? each.bytes : 0;
  return bytes;
}

ProcessMemory* GpuState::hold() {
  for (ProcessMemory& each : holdings) {
    ProcessMemory seen = each;
    if (!seen.is_live() && std::atomic_ref(each.pid).compare_exchange_strong(seen.pid, getpid())) {
      each.bytes = 0;
      return &each;
    }
  }
  return nullptr;
}

// Taking first and checking afterwards needs no lock, which a process that is killed could keep.
bool GpuState::take(ProcessMemory& holding, std::size_t bytes) {
  if (bytes == 0) return true;
  if (std::cmp_greater(bytes, capacity - std::min(capacity, used()))) return false;
  std::atomic_ref(holding.bytes) += static_cast<std::int64_t>(bytes);
  const std::int64_t total = used();
  if (total > capacity) {
    std::atomic_ref(holding.bytes) -= static_cast<std::int64_t>(bytes);
    return false;
  }
  most_used = std::max(most_used, total);
  return true;
}

NodeState& NodeState::of_this_node() {
  static NodeState* const node = [] {
    if (auto* shared = map_shared<NodeState>(node_path::here(node_path::kGpus))) return shared;
    auto* own = new NodeState{.is_in_a_node = false};
    if (const char* count = std::getenv("VIRTUAL_GPU_COUNT"))
      own->count = std::clamp<std::int64_t>(to_integer(count).value_or(0), 0, kGpusPerNode);
    return own;
  }();
  return *node;
}

std::vector<int> NodeState::visible() const {
  std::vector<int> present;
  for (int gpu = 0; gpu < count; ++gpu) {
    if (!gpus.at(gpu).has_shown(Flaw::kBusLink)) present.push_back(gpu);
  }
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  if (chosen == nullptr || !is_in_a_node) return present;

  // As in CUDA, the list ends at its first entry that names no GPU, and a UUID may be cut short.
  std::vector<int> picked;
  for (const std::string& entry : split_at(chosen, ',')) {
    const std::string_view name = trim(entry);
    const auto has_that_uuid = [&](int gpu) { return uuid_text(gpu).starts_with(name); };
    const std::int64_t index = name.starts_with("GPU-")
                                   ? std::ranges::find_if(present, has_that_uuid) - present.begin()
                                   : to_integer(name).value_or(-1);
    if (index < 0 || index >= std::ssize(present)) break;
    picked.push_back(present[index]);
  }
  return picked;
}

std::string bus_id_of(int gpu) {
  std::array<char, 16> text{};
  write_bus_id(text.data(), text.size(), gpu);
  return text.data();
}

std::array<std::uint8_t, 16> uuid_of(int gpu) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  Random random(gpu, host.data());
  std::array<std::uint8_t, 16> id{};
  for (std::uint8_t& each : id) each = static_cast<std::uint8_t>(random.next());
  return id;
}

std::string uuid_text(int gpu) {
  std::string text = fmt::format("{:02x}", fmt::join(uuid_of(gpu), ""));
  for (const std::size_t at : {20, 16, 12, 8}) text.insert(at, "-");
  return "GPU-" + text;
}

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace rankdrill::vgpu
