// Finds what Python and torchrun print when a process fails, in the logs that ranks share.
#pragma once

#include <span>
#include <vector>

#include "runner/evidence/evidence.h"

namespace rankdrill {

struct Traceback {
  std::vector<const Line*> lines;
  bool is_summary = false;  // It is torchrun's table of the ranks that failed.
};

// In the order in which they begin, but with the summaries last. torchrun's own ChildFailedError is
// left out, since it says only that a summary follows.
std::vector<Traceback> tracebacks_in(std::span<const Line> lines);

// "frame #3: c10d::…", of the C++ stack that PyTorch adds to its errors.
bool is_cpp_frame(const Line& line);

}  // namespace rankdrill
