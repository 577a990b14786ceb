// Writes a process's output to a file, unedited but for two limits on its size.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

#include "base/files.h"

namespace rankdrill {

struct CaptureLimits {
  std::size_t line = 1U << 20U;
  std::size_t head = 60U << 20U;
  std::size_t tail = 3U << 20U;  // Head, tail and the note between them stay within 64 MiB.
};

class LogCapture {
 public:
  explicit LogCapture(fs::path path, CaptureLimits limits = {});

  void append(std::string_view bytes);
  // Writes an unfinished last line and, if the head filled up, the tail.
  void finish();

 private:
  void keep_line();
  void flush();

  fs::path path_;
  Descriptor file_;
  CaptureLimits limits_;
  std::string line_;
  std::string unwritten_;
  std::size_t head_bytes_ = 0;
  bool head_full_ = false;
  std::deque<std::string> tail_;
  std::size_t tail_bytes_ = 0;
  std::size_t lines_left_out_ = 0;
};

}  // namespace rankdrill
