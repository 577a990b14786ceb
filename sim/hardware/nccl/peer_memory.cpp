#include "sim/hardware/nccl/peer_memory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "base/files.h"
#include "sim/hardware/cuda/devices.h"
#include "sim/hardware/cuda/memory.h"

namespace rankdrill::vgpu {
namespace {

constexpr std::size_t kLeastExportedBytes = std::size_t{2} << 20U;  // It has pages of its own.

// Null if it fails. As with any large block, a forked child does not inherit it.
void* map_file(void* at, std::size_t bytes, const Descriptor& file) {
  void* const pages = mmap(at, bytes, PROT_READ | PROT_WRITE,
                           MAP_SHARED | (at != nullptr ? MAP_FIXED : 0), file.get(), 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_DONTFORK);
  return pages;
}

}  // namespace

// The block's pages are replaced by those of a file in memory, and the handle is its path in /proc.
cudaError_t export_block(cudaIpcMemHandle_t* handle, void* start) {
  return on_current_device([&](const Context& /*context*/) {
    std::optional<Block> block = block_at(start);
    if (!block || block->start != start || block->bytes < kLeastExportedBytes)
      return cudaErrorInvalidValue;
    Descriptor file(memfd_create("gpu", MFD_CLOEXEC));
    if (ftruncate(file.get(), static_cast<off_t>(block->bytes)) != 0 ||
        map_file(start, block->bytes, file) == nullptr)
      return cudaErrorMapBufferObjectFailed;
    *handle = {};
    fmt::format_to(static_cast<char*>(handle->reserved), "/proc/{}/fd/{}", getpid(), file.get());
    block->backing = std::make_shared<std::pair<std::shared_ptr<void>, Descriptor>>(
        block->backing, std::move(file));
    add_block(std::move(*block));
    return cudaSuccess;
  });
}

cudaError_t import_block(void** out, cudaIpcMemHandle_t handle, unsigned /*flags*/) {
  return on_current_device([&](Context& context) {
    const Descriptor file(open(static_cast<char*>(handle.reserved), O_RDWR | O_CLOEXEC));
    if (file.get() < 0) return cudaErrorMapBufferObjectFailed;
    const auto bytes = static_cast<std::size_t>(lseek(file.get(), 0, SEEK_END));
    void* const pages = map_file(nullptr, bytes, file);
    if (pages == nullptr) return cudaErrorMapBufferObjectFailed;
    context.note_nvlink_use();
    add_block({static_cast<std::byte*>(pages), bytes, Block::kDevice, &context,
               std::shared_ptr<void>(pages, [bytes](void* first) { munmap(first, bytes); })});
    return answer(out, pages);
  });
}

cudaError_t close_imported_block(void* start) { return release(start, Block::kDevice); }

}  // namespace rankdrill::vgpu
