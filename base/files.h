// Descriptors and whole files. Failures throw std::system_error and name the path or the call.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace rankdrill {

namespace fs = std::filesystem;

// Passes a system call's result on, or throws its errno.
template <class Result>
Result checked(Result result, std::string_view what) {
  if (result < 0) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(), std::string(what));
  }
  return result;
}

// The one owner of a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  void close();

 private:
  int fd_ = -1;
};

// Every descriptor made here closes on exec.
struct Pipe {
  Descriptor read;
  Descriptor write;
};
Pipe make_pipe();
std::pair<Descriptor, Descriptor> make_socket_pair();
Descriptor open_file(const fs::path& path, int flags, mode_t mode = 0644);
Descriptor create_file(const fs::path& path, mode_t mode = 0644);

void write_all(int fd, std::string_view bytes, std::string_view what);
std::string read_all(int fd, std::string_view what);
// What one read gives. Empty at the end, or after an error.
std::string read_some(int fd);

std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes, mode_t mode = 0644);
// Readers see the old file or the new one, never a part. A failure leaves nothing behind.
void replace_file(const fs::path& path, std::string_view bytes, mode_t mode = 0644);

// The running executable.
fs::path own_program();
std::string this_host_name();

}  // namespace rankdrill
