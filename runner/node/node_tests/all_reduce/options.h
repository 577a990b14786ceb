// The command line of all_reduce_perf, with nccl-tests' flags and defaults.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "base/text.h"
#include "runner/node/node_tests/all_reduce/sample.h"

namespace rankdrill::all_reduce {

// The sizes of message to test, in bytes.
struct Sizes {
  std::int64_t least = 32 << 20, most = 32 << 20;
  std::int64_t step = 1 << 20;
  int factor = 1;  // Above 1, it is used in place of the step.

  std::int64_t after(std::int64_t size) const { return factor > 1 ? size * factor : size + step; }
  std::int64_t count() const;
};

struct Options {
  // Throws BadInput.
  explicit Options(const Strings& arguments);

  bool wants_help = false;
  Sizes sizes;
  bool is_cut_to_fit = false;  // The sizes that were asked for would not fit on the modelled GPU.
  int gpus = 1;                // For each process.
  int iterations = 20, warm_ups = 1, checks = 1;
  std::vector<ElementType> types;
  std::vector<Operation> reductions;
  std::chrono::seconds timeout{30};
};

void print_usage();

}  // namespace rankdrill::all_reduce
