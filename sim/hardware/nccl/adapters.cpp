#include "sim/hardware/nccl/adapters.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string_view>

#include "sim/hardware/cuda/memory.h"
#include "sim/hardware/fabric/sysfs.h"
#include "sim/hardware/nccl/idle.h"
#include "sim/hardware/nccl/resting_calls.h"
#include "sim/hardware/verbs/hooks.h"
#include "sim/node_paths.h"

namespace rankdrill::vgpu {
namespace {

constinit std::atomic<bool> has_queue_pairs = false;

constexpr VerbsHooks kHooks = {.on_arrival = note_progress, .on_work = note_work, .on_connect = [] {
                                 has_queue_pairs = true;
                               }};

// One library answers for both. NCCL 2.28 crashes if it finds adapters, and none is an mlx5.
void* open_library(const char* name, int flags) {
  const std::string_view wanted = name != nullptr ? name : "";
  const bool is_verbs = wanted.starts_with("libibverbs.so") || wanted.starts_with("libmlx5.so");
  if (!is_verbs || !NodeState::of_this_node().has_fabric()) return dlopen(name, flags);
  void* const library = dlopen(node_path::here(node_path::kVerbsLibrary).c_str(), flags);
  if (library != nullptr) {
    reinterpret_cast<decltype(&virtual_verbs_set_hooks)>(dlsym(library, "virtual_verbs_set_hooks"))(
        &kHooks);
  }
  return library;
}

char* find_real_path(const char* path, char* resolved) {
  return realpath(own_sysfs_path(path).c_str(), resolved);
}

int check_access(const char* path, int mode) { return access(own_sysfs_path(path).c_str(), mode); }

// NCCL's socket transport passes a null path, for an interface that is no PCI device.
int open_path(const char* path, int flags, mode_t mode) {
  if (path == nullptr) {
    errno = EFAULT;
    return -1;
  }
  return open(own_sysfs_path(path).c_str(), flags, mode);
}

}  // namespace

CallTable adapter_imports() {
  return {{"dlopen", reinterpret_cast<void*>(open_library)},
          {"realpath", reinterpret_cast<void*>(find_real_path)},
          {"access", reinterpret_cast<void*>(check_access)},
          {"open", reinterpret_cast<void*>(open_path)}};
}

NetworkPath path_of(const Link& link) {
  if (!has_queue_pairs) return NetworkPath::kSocket;
  const std::optional<Block> block = block_at(link.buffer);
  return block && block->is_on_device() ? NetworkPath::kGpuDirect : NetworkPath::kHostMemory;
}

}  // namespace rankdrill::vgpu
