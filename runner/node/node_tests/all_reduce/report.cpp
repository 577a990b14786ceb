#include "runner/node/node_tests/all_reduce/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <utility>

namespace rankdrill::all_reduce {
namespace {

// With as many decimals as fit, up to two.
std::string fitted(double value, int width) {
  for (const int decimals : {2, 1, 0}) {
    std::string text = fmt::format("{:{}.{}f}", value, width, decimals);
    if (std::cmp_equal(text.size(), width)) return text;
  }
  return fmt::format("{:{}.{}e}", value, width, width > 6 ? 1 : 0);
}

}  // namespace

void Report::print_settings(int nccl_version, const Strings& devices) const {
  const Sizes& sizes = options_.sizes;
  fmt::print(
      "# This is rankdrill's test, in the manner of nccl-tests. nccl-library={}\n"
      "# Times are modelled. NCCL really reduces a sample of each size, of up to {} KiB.\n"
      "# Collective test starting: all_reduce_perf\n"
      "# nThread 1 nGpus {} minBytes {} maxBytes {} step: {}({}) warmup iters: {} iters: {} "
      "agg iters: 1 validation: {} graph: 0\n"
      "#\n"
      "# Using devices\n{}",
      nccl_version, kMostSampleBytes / 1024, options_.gpus, sizes.least, sizes.most,
      sizes.factor > 1 ? sizes.factor : sizes.step, sizes.factor > 1 ? "factor" : "bytes",
      options_.warm_ups, options_.iterations, options_.checks, fmt::join(devices, ""));
  if (options_.is_cut_to_fit)
    fmt::print("#\n# Reducing maxBytes to {} due to memory limitation\n", sizes.most);
}

void Report::print_headings() {
  const auto print = [](const std::array<std::string_view, 5>& message,
                        const std::array<std::string_view, 4>& result) {
    const std::string half =
        fmt::format("  {:>7}  {:>6}  {:>6}  {:>6}", result[0], result[1], result[2], result[3]);
    fmt::print("# {:>10}  {:>12}  {:>8}  {:>6}  {:>6}{}{}\n", message[0], message[1], message[2],
               message[3], message[4], half, half);
  };
  fmt::print("#\n#{:>74}{:>31}\n", "out-of-place", "in-place");
  print({"size", "count", "type", "redop", "root"}, {"time", "algbw", "busbw", "#wrong"});
  print({"(B)", "(elements)", "", "", ""}, {"(us)", "(GB/s)", "(GB/s)", ""});
}

void Report::print_row(const Row& row) {
  std::string line = fmt::format("{:12}  {:12}  {:>8}  {:>6}  {:6}", row.bytes, row.count, row.type,
                                 row.operation, -1);
  for (const auto& [seconds, wrong] : row.measurements) {
    const double algorithm = static_cast<double>(row.bytes) / seconds / 1e9;
    // In a ring, each link carries the message almost twice.
    const double bus = algorithm * 2 * (ranks_ - 1) / ranks_;
    const bool is_checked = options_.checks > 0;
    line += fmt::format("  {}  {}  {}  {:>6}", fitted(1e6 * seconds, 7), fitted(algorithm, 6),
                        fitted(bus, 6),
                        is_checked ? fmt::format("{:g}", static_cast<double>(wrong)) : "N/A");
    total_bus_bandwidth_ += bus;
    ++measurements_;
    wrong_measurements_ += is_checked && wrong > 0 ? 1 : 0;
  }
  fmt::print("{}\n", line);
}

void Report::print_summary() const {
  fmt::print(
      "# Out of bounds values : {} {}\n"
      "# Avg bus bandwidth    : {:g}\n"
      "#\n"
      "# Collective test concluded: all_reduce_perf\n",
      wrong_measurements_, has_wrong_results() ? "FAILED" : "OK",
      total_bus_bandwidth_ / static_cast<double>(measurements_));
}

}  // namespace rankdrill::all_reduce
