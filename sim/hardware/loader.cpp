#include "sim/hardware/loader.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "sim/hardware/cuda/errors.h"
#include "sim/hardware/cuda/host_kernels.h"
#include "sim/hardware/cuda/redirect.h"
#include "sim/hardware/nccl/host.h"

namespace rankdrill::vgpu {
namespace {

fs::path file_of(void* library) {
  const link_map* map = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map->l_name;
}

fs::path driver_folder() {
  return file_of(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)).parent_path();
}

void load(const fs::path& library) {
  if (dlopen(library.c_str(), RTLD_NOW) == nullptr) throw CannotRun(dlerror());
}

void adopt_runtime(void* library) { redirect_cuda_runtime(dlsym(library, "cudaMalloc")); }

void adopt_nccl(void* library) {
  // NCCL opens NVML by its soname, and gets ours because that is already loaded.
  load(driver_folder() / "libnvidia-ml.so.1");
  attach_to_nccl(library);
}

void adopt_pytorch(void* library) {
  const std::string command = fmt::format(
      "{} {}", shell_quoted((driver_folder() / "build-bridge").string()),
      shell_quoted(fs::canonical(file_of(library)).parent_path().parent_path().string()));
  // NOLINTNEXTLINE(bugprone-command-processor): both words are quoted.
  const std::unique_ptr<FILE, int (*)(FILE*)> builder(popen(command.c_str(), "re"), pclose);
  checked(builder ? 0 : -1, "cannot start build-bridge");
  const std::string bridge(trim(read_all(fileno(builder.get()), "build-bridge")));
  if (bridge.empty()) _exit(kExitCannotRun);  // It has said why.
  load(bridge);
}

// Once for each library. Throws if it cannot be done.
void adopt(void* library, void (*how)(void*)) {
  // The bridge asks about devices while it loads.
  static auto* const mutex = new std::recursive_mutex;
  static auto* const adopted = new std::set<void*>;
  const std::lock_guard lock(*mutex);
  if (adopted->insert(library).second) how(library);
}

}  // namespace

void adopt_loaded_libraries() {
  for (const auto& [soname, how] :
       {std::pair{"libcudart.so.12", &adopt_runtime}, std::pair{"libcudart.so.13", &adopt_runtime},
        std::pair{"libnccl.so.2", &adopt_nccl}, std::pair{"libtorch_cuda.so", &adopt_pytorch}}) {
    void* library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    try {
      if (library != nullptr) adopt(library, how);
    } catch (const std::exception& error) {
      say(fmt::format("cannot use {}: {}.", file_of(library).string(), error.what()));
      _exit(kExitCannotRun);
    }
  }
}

extern "C" void virtual_gpu_adopt_libraries() { adopt_loaded_libraries(); }

extern "C" const char* virtual_gpu_adopt_nccl(void* library) {
  static thread_local std::string reason;
  try {
    adopt(library, adopt_nccl);
    return nullptr;
  } catch (const std::exception& error) {
    reason = error.what();
    return reason.c_str();
  }
}

}  // namespace rankdrill::vgpu
