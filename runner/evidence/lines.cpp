#include "runner/evidence/lines.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cstddef>
#include <map>

#include "base/clock.h"

namespace rankdrill {
namespace {

// For the output of any program, behind any prefix: Python, glog, NCCL, a shell or the kernel.
Level level_by_wording(const std::string& text) {
  static const RE2 error(
      R"((?:Error|Exception):(?:[^:]|$)|\bERROR\b|\berror:|(?:^|[\[ :])[EF]\d{3,8} \d\d:|\[E \w|)"
      R"(^\[?E\d*[ :]|\b(?:Fatal|FATAL|CRITICAL|Killed|Xid|Aborted|FAILED|CANCELLED)\b|)"
      R"(terminate called|what\(\):|Segmentation fault|Bus error|[Oo]ut of memory|oom[-_]kill|)"
      R"(Signal \d+ \()");
  static const RE2 warning(
      R"(Warning:|\bwarning:|\bWARN(?:ING)?\b|(?:^|[\[ :])W\d{3,8} \d\d:|\[W \w|^\[?W\d*[ :]|)"
      R"(Last error:)");
  if (RE2::PartialMatch(text, error)) return Level::kError;
  return RE2::PartialMatch(text, warning) ? Level::kWarning : Level::kPlain;
}

// rankdrill's own job and launcher label each line, and so does NCCL.
Level level_by_label(std::string_view text) {
  const auto has = [&](std::string_view label) { return text.find(label) != std::string::npos; };
  if (has("] ERROR ")) return Level::kError;
  return has("] WARNING ") || has(" NCCL WARN ") ? Level::kWarning : Level::kPlain;
}

// Of torchfrtrace's table: where each rank's column starts.
using RankColumns = std::map<int, std::size_t>;

RankColumns rank_columns(const std::string& heading) {
  static const RE2 title(R"(Rank (\d+))");
  RankColumns columns;
  for (std::size_t at = 0; (at = heading.find("Rank ", at)) != std::string::npos; ++at) {
    if (int rank = 0; RE2::PartialMatch(heading.substr(at), title, &rank)) columns[rank] = at;
  }
  return columns;
}

// A row has its number, and then cells such as "all_reduce(input_sizes=[[2]], state=completed)".
void add_table_row(const Line& line, const RankColumns& columns,
                   std::vector<CollectiveCall>& calls) {
  static const RE2 row(R"(^ *(\d+) )");
  static const RE2 cell(R"(^(\w+)\(([^=]*=[^)]*?), state=(\w+))");
  CollectiveCall call{.line = &line};
  if (!RE2::PartialMatch(line.text, row, &call.number)) return;
  for (const auto& [rank, start] : columns) {
    std::string details;
    if (start >= line.text.size() ||
        !RE2::PartialMatch(line.text.substr(start), cell, &call.operation, &details, &call.state))
      continue;
    RE2::Replace(&details, R"(input_sizes=\[(.*)\])", "\\1");
    call.rank = rank;
    call.operation += " of " + details;
    if (call.state != "completed") call.state = "pending";
    calls.push_back(call);
  }
}

}  // namespace

Level level_of(const Line& line) {
  const bool is_unlabelled = line.source->is_recorded || line.source->is_shared_by_ranks() ||
                             (line.source->is_log && line.source->is_of_slurm());
  return is_unlabelled ? level_by_wording(line.text) : level_by_label(line.text);
}

std::string source_name(const Source& source) {
  if (source.rank) return fmt::format("rank {}", *source.rank);
  if (source.is_log && source.name == "launcher" && !source.node.empty()) return source.node;
  return source.node.empty() ? source.name : fmt::format("{} {}", source.node, source.name);
}

std::string_view body_of(const Line& line) {
  std::string_view body = line.text;
  if (!timestamp_of(body).empty() && !line.time_is_arrival)
    body = trim(body.substr(body.find(']') + 1));
  if (body.starts_with(fmt::format("[rank {}]", line.source->rank.value_or(-1))))
    body = trim(body.substr(body.find(']') + 1));
  // PyTorch's own prefix. The indentation of a traceback's frame stays.
  const std::string prefix = fmt::format("[rank{}]:", line.source->rank.value_or(-1));
  if (!line.source->is_recorded && body.starts_with(prefix)) {
    body.remove_prefix(prefix.size());
    if (body.starts_with(' ')) body.remove_prefix(1);
  }
  return body;
}

std::string time_of_day(const Line& line) {
  constexpr std::size_t kDateLength = 11;
  if (!line.source->is_log || line.time.empty()) return "";
  std::string time = line.time.substr(kDateLength);
  if (line.time_is_arrival) {
    time.back() = '~';
    return time;
  }
  // A log that is still being written is merged by the time of the line before.
  return line.source->is_recorded || !timestamp_of(line.text).empty() ? time : "";
}

std::vector<CollectiveCall> collectives_in(const std::vector<const Line*>& lines) {
  static const RE2 entry(R"(rank (\d+) collective (\d+): (.+), (completed|pending))");
  std::vector<CollectiveCall> calls;
  RankColumns columns;
  for (const Line* line : lines) {
    CollectiveCall call{.line = line};
    if (RE2::FullMatch(line->text, entry, &call.rank, &call.number, &call.operation, &call.state)) {
      calls.push_back(call);
    } else if (trim(line->text).starts_with("Rank ")) {
      columns = rank_columns(line->text);
    } else {
      add_table_row(*line, columns, calls);
    }
  }
  return calls;
}

}  // namespace rankdrill
