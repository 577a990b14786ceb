// What a device reports about the time that its work took.
#pragma once

#include <string>
#include <vector>

namespace rankdrill {

// The job stands for one whose widths and token counts are this many times larger, so each matrix
// for one with 1024 times the bytes, and each product for one with 32768 times the arithmetic.
inline constexpr double kModelScale = 32;

struct TimeSpan {
  std::string name;
  double start_ms;
  double duration_ms;
};

struct RangeTiming {
  double elapsed_ms = 0;
  // Timed from the start of the range. The device is idle between them.
  std::vector<TimeSpan> operations;
};

}  // namespace rankdrill
