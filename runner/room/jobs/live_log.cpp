#include "runner/room/jobs/live_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"

namespace rankdrill::room {

void LiveLog::refresh() {
  constexpr std::size_t kMostBytes = 4U << 20U;
  if (bytes_ > kMostBytes) return;
  std::error_code not_yet;
  for (const auto& entry : fs::recursive_directory_iterator(paths_.logs(), not_yet)) {
    const std::string path = entry.path().lexically_relative(paths_.root);
    const auto is_it = [&](const Tail& tail) { return tail.source.path == path; };
    if (entry.path().extension() != ".log" || std::ranges::any_of(tails_, is_it)) continue;
    const Source& source = sources_.emplace_back(source_at(path));
    tails_.push_back({source, {source, sources_}});
  }
  const std::ptrdiff_t known = std::ssize(lines_);
  for (Tail& tail : tails_) read_more(tail);
  std::stable_sort(lines_.begin() + known, lines_.end(),
                   [](const Line& a, const Line& b) { return a.time < b.time; });
}

void LiveLog::clear() {
  lines_ = std::vector<Line>();
  tails_.clear();
  sources_.clear();
}

void LiveLog::read_more(Tail& tail) {
  std::string block(64U << 10U, 0);
  const Descriptor file(open((paths_.root / tail.source.path).c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = pread(file.get(), block.data(), block.size(), tail.offset);
  if (size <= 0) return;
  tail.offset += size;
  bytes_ += size;
  for (std::string& text : take_lines(tail.unfinished.append(block, 0, size))) {
    ++tail.lines;
    tail.time = std::max(tail.time, std::string(timestamp_of(text)));
    if (trim(text).empty()) continue;
    const Source* writer = tail.writers.source_of(text);
    lines_.push_back({0, writer, tail.lines, tail.time, std::move(text)});
  }
}

}  // namespace rankdrill::room
