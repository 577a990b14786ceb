// What can be told from one line of evidence.
#pragma once

#include <cstdint>
#include <vector>

#include "runner/evidence/evidence.h"

namespace rankdrill {

enum class Level { kPlain, kWarning, kError };

// How severe the line says that it is.
Level level_of(const Line& line);
// "rank 2", "node1", "node0 env".
std::string source_name(const Source& source);
// "17:03:03.283" if that is the line's own time, and "17:03:03.28~" if it is when the line arrived.
// Nothing if neither is known, or for a line that is not of a log.
std::string time_of_day(const Line& line);
// Without the date and the rank, which the line's time and source stand in for.
std::string_view body_of(const Line& line);

// An entry in a rank's flight record.
struct CollectiveCall {
  int rank = 0;
  std::int64_t number = 0;
  std::string operation, state;  // The state is "completed" or "pending".
  const Line* line = nullptr;
};
// From the output of the diagnostic `collectives`: the built-in job's lines, or torchfrtrace's
// table.
std::vector<CollectiveCall> collectives_in(const std::vector<const Line*>& lines);

}  // namespace rankdrill
