// A struct that processes share by mapping one file. It stays mapped for the life of the process.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "base/files.h"

namespace rankdrill {

template <class T>
concept Shareable = std::is_trivially_copyable_v<T>;

template <Shareable T>
void write_shared(const fs::path& path, const T& value) {
  replace_file(path, std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
}

// Null if there is no such file, or it is not the size of a T.
template <Shareable T>
T* map_shared(const fs::path& path) {
  std::error_code absent;
  if (fs::file_size(path, absent) != sizeof(T)) return nullptr;
  void* memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED,
                      open_file(path, O_RDWR).get(), 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot map " + path.string());
  return static_cast<T*>(memory);
}

}  // namespace rankdrill
