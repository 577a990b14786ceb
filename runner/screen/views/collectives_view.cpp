#include "runner/screen/views/collectives_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "runner/screen/views/job_view.h"

namespace rankdrill {

namespace {

// A row is a call and the ranks that made it, so ranks that agree take one row however many they
// are.
void show_calls(Screen& screen, const std::vector<CollectiveCall>& calls) {
  std::map<std::tuple<std::int64_t, std::string, std::string>, std::vector<int>> callers;
  for (const CollectiveCall& call : calls)
    callers[{call.number, call.operation, call.state}].push_back(call.rank);
  std::vector<Strings> rows = {{"number", "operation and elements", "state", "ranks"}};
  for (const auto& [call, ranks] : callers) {
    const auto& [number, operation, state] = call;
    rows.push_back(
        {std::to_string(number), operation, state, fmt::format("{}", fmt::join(ranks, " "))});
  }
  if (!calls.empty()) screen.table(rows);
}

// torchfrtrace's table has a column for each rank, and is too wide for a terminal. Its report,
// which is above that table, is shown as it is.
void show_report(Screen& screen, std::vector<const Line*> lines) {
  const auto is_heading = [](const Line* line) { return trim(line->text).starts_with("Rank "); };
  lines.erase(std::ranges::find_if(lines, is_heading), lines.end());
  screen.line({{"torchfrtrace, on the ranks' Flight Recorder dumps:", Style::kDim}});
  show_lines(screen, lines);
  if (lines.size() == 1) screen.line({{"It reports no mismatch.", Style::kDim}});
}

// With the lines that are no call, such as that of a rank which has made none.
void show_last_calls(Screen& screen, const std::vector<const Line*>& lines,
                     const std::vector<CollectiveCall>& calls) {
  std::set<const Line*> followed;
  for (std::size_t i = 1; i < calls.size(); ++i) {
    const CollectiveCall& before = calls[i - 1];
    if (before.rank == calls[i].rank && before.line->source->node == calls[i].line->source->node)
      followed.insert(before.line);
  }
  std::vector<const Line*> shown = lines;
  std::erase_if(
      shown, [&](const Line* line) { return line->line_in_file == 1 || followed.contains(line); });
  if (!calls.empty()) screen.line({{"Each rank's last collective:", Style::kDim}});
  show_lines(screen, shown);
  if (shown.empty()) screen.line({{"No rank recorded a collective.", Style::kDim}});
}

}  // namespace

void show_collectives(Screen& screen, const std::vector<const Line*>& lines) {
  const std::vector<CollectiveCall> calls = collectives_in(lines);
  show_calls(screen, calls);
  if (!lines.empty() && lines.front()->text.find("torchfrtrace") != std::string::npos)
    return show_report(screen, lines);
  show_last_calls(screen, lines, calls);
}

}  // namespace rankdrill
