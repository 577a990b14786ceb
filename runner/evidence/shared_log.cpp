#include "runner/evidence/shared_log.h"

#include <re2/re2.h>

namespace rankdrill {

const Source* SharedLog::source_of(std::string_view line) {
  if (file_.name != "torchrun") return &file_;
  previous_ = rank_in(line);
  if (!previous_) return &file_;
  const auto [known, is_new] = by_rank_.try_emplace(*previous_);
  if (is_new) {
    Source& source = sources_.emplace_back(file_);
    source.rank = previous_;
    known->second = &source;
  }
  return known->second;
}

std::optional<int> SharedLog::rank_in(std::string_view line) {
  static const RE2 greeting(R"(\[rank (\d{1,4})\] INFO main: rank \d+ of .*, pid (\d+)$)");
  // The script's logger, PyTorch's prefix, and the last words of a watchdog that aborts.
  static const RE2 named(
      R"(^(?:(?:\[[\d :.-]+\] )?\[rank ?|  what\(\):  \[PG ID [^\]]* Rank )(\d{1,4})\])");
  static const RE2 of_nccl(R"(^(?:\[[\d :.-]+\] )?[\w.-]+:(\d+):\d+ \[\d+\] )");
  static const RE2 continuation(R"(^(?:frame #\d|#\d+ \S+ from |Exception raised from ))");

  int rank = 0;
  int pid = 0;
  if (RE2::PartialMatch(line, greeting, &rank, &pid)) return rank_of_pid_[pid] = rank;
  if (RE2::PartialMatch(line, named, &rank)) return rank;
  if (RE2::PartialMatch(line, of_nccl, &pid) && rank_of_pid_.contains(pid))
    return rank_of_pid_[pid];
  return RE2::PartialMatch(line, continuation) ? previous_ : std::nullopt;
}

}  // namespace rankdrill
