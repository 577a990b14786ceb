#include "runner/cluster/log_capture.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace rankdrill {

LogCapture::LogCapture(fs::path path, CaptureLimits limits)
    : path_(std::move(path)), file_(create_file(path_)), limits_(limits) {}

void LogCapture::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    line_ += bytes.substr(0, std::min(end, limits_.line - line_.size()));
    if (end == std::string_view::npos) break;
    line_ += '\n';
    keep_line();
    bytes.remove_prefix(end + 1);
  }
  flush();
}

void LogCapture::finish() {
  if (!line_.empty()) keep_line();
  if (lines_left_out_ > 0) {
    unwritten_ += fmt::format("[rankdrill left out {} here]\n", counted(lines_left_out_, "line"));
  }
  for (const std::string& line : std::exchange(tail_, {})) unwritten_ += line;
  flush();
  file_.close();
}

void LogCapture::keep_line() {
  head_full_ = head_full_ || head_bytes_ + line_.size() > limits_.head;
  if (!head_full_) {
    head_bytes_ += line_.size();
    unwritten_ += std::exchange(line_, {});
    return;
  }
  tail_bytes_ += line_.size();
  tail_.push_back(std::exchange(line_, {}));
  for (; tail_bytes_ > limits_.tail; ++lines_left_out_) {
    tail_bytes_ -= tail_.front().size();
    tail_.pop_front();
  }
}

void LogCapture::flush() { write_all(file_.get(), std::exchange(unwritten_, {}), path_.string()); }

}  // namespace rankdrill
