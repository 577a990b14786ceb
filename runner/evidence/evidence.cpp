#include "runner/evidence/evidence.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "runner/evidence/line_order.h"
#include "runner/evidence/shared_log.h"
#include "runner/files/log_capture.h"
#include "sim/control.h"

namespace rankdrill {
namespace {

std::deque<Source> sources_under(const RunPaths& paths, const fs::path& folder) {
  std::deque<Source> sources;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file())
      sources.push_back(source_at(entry.path().lexically_relative(paths.root)));
  }
  std::ranges::sort(sources, {}, [](const Source& s) {
    return std::tuple(s.node.size(), s.node, s.rank, s.name);  // node2 before node10.
  });
  return sources;
}

// The lines of one log. A command's all go by arrival, since its own clock may be of any zone.
void time_by_arrival(std::span<Line> lines, const Arrivals& arrivals) {
  std::string_view next_stamp;
  for (std::size_t i = lines.size(); i-- > 0;) {
    Line& line = lines[i];
    const auto after = arrivals.upper_bound(line.line_in_file);
    if (!line.time.empty() && line.source->name != "command") {
      // Among several writers, a line that comes later may well have been stamped earlier.
      if (!line.source->is_shared_by_ranks()) next_stamp = line.time;
    } else if (after != arrivals.begin()) {
      line.time = std::prev(after)->second;
      line.time_is_arrival = true;
      // A busy launcher reads a line late, perhaps after the next one has been stamped.
      if (!next_stamp.empty() && next_stamp < line.time) line.time = next_stamp;
    }
  }
}

}  // namespace

Source source_at(const fs::path& path) {
  Source source{.path = path,
                .node = path.parent_path().filename(),
                .name = path.stem(),
                .is_log = *path.begin() == RunPaths{}.logs()};
  if (source.name.starts_with("rank-")) source.rank = to_integer(source.name.substr(5));
  return source;
}

Evidence::Evidence(const RunPaths& paths, AddressMap address_map)
    : address_map_(std::move(address_map)), sources_(sources_under(paths, paths.logs())) {
  sources_.push_back(source_at(paths.settings().filename()));
  std::ranges::move(sources_under(paths, paths.evidence()), std::back_inserter(sources_));
  // A log that ranks share adds a source for each of them.
  const std::size_t files = sources_.size();
  // NOLINTNEXTLINE(modernize-loop-convert): the deque grows meanwhile.
  for (std::size_t i = 0; i < files; ++i) add_lines(paths, sources_[i]);

  const auto logs_end =
      std::ranges::find_if(lines_, [](const Line& l) { return !l.source->is_log; });
  merge_by_time({lines_.begin(), logs_end});
  number_lines();

  for (const std::string& line : split_lines(read_file(paths.metrics()))) {
    metrics_.push_back(decode_metrics(line));
  }
}

Evidence::Evidence(std::deque<Source> sources, std::vector<Line> lines)
    : sources_(std::move(sources)), lines_(std::move(lines)) {
  merge_by_time(lines_);
  number_lines();
}

Scheduler Evidence::scheduler() const {
  return std::ranges::any_of(sources_, &Source::is_of_slurm) ? Scheduler::kSlurm : Scheduler::kNone;
}

void Evidence::number_lines() {
  int number = 0;
  for (Line& line : lines_) line.number = ++number;
}

void Evidence::add_lines(const RunPaths& paths, const Source& source) {
  const std::size_t first = lines_.size();
  SharedLog log(source, sources_);
  int line_in_file = 0;
  for (std::string& text : split_lines(read_file(paths.root / source.path))) {
    ++line_in_file;
    if (trim(text).empty()) continue;
    std::string nominal = address_map_.aliases.empty() ? "" : address_map_.nominal(text);
    if (nominal == text) nominal.clear();
    // A diagnostic's first line says when its command ran.
    std::string time = source.is_log || lines_.size() == first ? std::string(timestamp_of(text))
                                                               : lines_[first].time;
    const Source* writer = log.source_of(text);
    lines_.push_back(
        {0, writer, line_in_file, std::move(time), std::move(text), std::move(nominal)});
  }
  if (source.is_log)
    time_by_arrival(std::span(lines_).subspan(first),
                    read_arrivals(paths.arrivals_of(source.path)));
}

}  // namespace rankdrill
