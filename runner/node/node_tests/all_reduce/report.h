// The output of all_reduce_perf, in nccl-tests' layout, so that what parses one parses the other.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/text.h"
#include "runner/node/node_tests/all_reduce/options.h"

namespace rankdrill::all_reduce {

struct Measurement {
  double seconds = 0;
  std::int64_t wrong = 0;
};

struct Row {
  std::int64_t bytes, count;
  std::string_view type, operation;
  std::array<Measurement, 2> measurements;  // Out of place, and in place.
};

class Report {
 public:
  Report(const Options& options, int ranks) : options_(options), ranks_(ranks) {}

  void print_settings(int nccl_version, const Strings& devices) const;
  static void print_headings();
  void print_row(const Row& row);
  void print_summary() const;
  bool has_wrong_results() const { return wrong_measurements_ > 0; }

 private:
  const Options& options_;
  int ranks_;
  double total_bus_bandwidth_ = 0;
  std::int64_t measurements_ = 0, wrong_measurements_ = 0;
};

}  // namespace rankdrill::all_reduce
