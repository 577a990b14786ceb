#include "runner/import/merging.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runner/import/attribution.h"
#include "runner/import/plain_text.h"
#include "runner/triage/log_clock.h"

namespace rankdrill::importing {
namespace {

// A line's time is its own, or else that of the last before it, or else the file's first.
std::vector<double> times_of(const std::vector<triage::Line>& lines) {
  std::vector<double> times;
  triage::LogClock clock;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    clock.note(lines[i]);
    if (const auto now = clock.now()) times.resize(i + 1, *now);
  }
  return times;
}

// In the shape of a run's timestamps, so that it sorts as they do. The date only counts days.
std::string timestamp_at(double seconds) {
  constexpr std::int64_t kDayMs = 86'400'000;
  constexpr std::int64_t kFirstDay = 1'000'000;
  const std::int64_t ms = std::llround(seconds * 1000) + kFirstDay * kDayMs;
  return fmt::format("{:010} {:02}:{:02}:{:02}.{:03}", ms / kDayMs, ms / 3'600'000 % 24,
                     ms / 60'000 % 60, ms / 1000 % 60, ms % 1000);
}

class Merger {
 public:
  Merger(const std::vector<Log>& logs, const Roster& roster) : attribution_(logs) {
    for (const Berth& berth : roster) {
      for (const int rank : berth.ranks) node_of_rank_[rank] = berth.node;
    }
  }

  void add(Log log) {
    Strings texts(log.lines.size());
    std::ranges::transform(log.lines, texts.begin(), parsable);
    std::vector<triage::Line> parsed;
    parsed.reserve(log.lines.size());
    for (const std::string& text : texts) parsed.push_back(triage::parse_line(text));
    std::vector<double> times = times_of(parsed);
    if (!times.empty()) {  // The files of one incident end together, however long each ran.
      if (!first_end_) first_end_ = times.back();
      const double shift = triage::shift_towards(*first_end_, times.back());
      for (double& time : times) time += shift;
    }
    const triage::Origin file = triage::origin_of_file(log.file);
    double latest = -INFINITY;
    for (std::size_t i = 0; i < parsed.size(); ++i) {
      if (trim(log.lines[i]).empty()) continue;
      if (!times.empty()) latest = std::max(latest, times[i]);
      const Source& source = source_of(log.file, attribution_.origin_of(parsed[i], file));
      lines_.emplace_back(latest, Line{.source = &source,
                                       .line_in_file = static_cast<int>(i) + 1,
                                       .time = times.empty() ? "" : timestamp_at(times[i]),
                                       .text = std::move(log.lines[i])});
    }
  }

  Evidence finish() && {
    std::ranges::stable_sort(lines_, {}, &Placed::first);
    std::vector<Line> lines;
    lines.reserve(lines_.size());
    for (Placed& each : lines_) lines.push_back(std::move(each.second));
    return {std::move(sources_), std::move(lines)};
  }

 private:
  using Placed = std::pair<double, Line>;  // With a time that never goes back within a file.

  const Source& source_of(const fs::path& file, triage::Origin origin) {
    origin.pid.reset();
    if (origin.node.empty() && origin.rank && node_of_rank_.contains(*origin.rank))
      origin.node = node_of_rank_.at(*origin.rank);
    const Source*& source = by_origin_[{file, origin}];
    if (source == nullptr)
      source =
          &sources_.emplace_back(Source{file, origin.node, file.stem(), origin.rank, true, true});
    return *source;
  }

  Attribution attribution_;
  std::map<int, std::string> node_of_rank_;
  std::optional<double> first_end_;
  std::deque<Source> sources_;
  std::map<std::pair<std::string, triage::Origin>, const Source*> by_origin_;
  std::vector<Placed> lines_;
};

}  // namespace

Evidence merged_evidence(std::vector<Log> logs, const Roster& roster) {
  Merger merger(logs, roster);
  for (Log& log : logs) merger.add(std::move(log));
  return std::move(merger).finish();
}

}  // namespace rankdrill::importing
