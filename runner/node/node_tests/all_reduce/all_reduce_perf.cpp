#include "runner/node/node_tests/all_reduce/all_reduce_perf.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"
#include "runner/node/node_tests/all_reduce/options.h"
#include "runner/node/node_tests/all_reduce/ranks.h"
#include "runner/node/node_tests/all_reduce/report.h"
#include "runner/node/node_tests/all_reduce/ring_clock.h"
#include "runner/node/node_tests/all_reduce/team.h"

namespace rankdrill::all_reduce {
namespace {

// Every process runs the same collectives. Only the first keeps the clock and prints.
class Test {
 public:
  Test(const Options& options, Team& team)
      : options_(options),
        team_(team),
        ranks_(team, options.gpus),
        report_(options, ranks_.in_all()) {}

  int run() {
    const Strings devices = team_.gather(ranks_.describe());
    if (team_.is_first()) report_.print_settings(ranks_.nccl_version(), devices);
    ranks_.connect();
    warm_up();
    if (team_.is_first()) Report::print_headings();
    for (const ElementType& type : options_.types) {
      for (const Operation& operation : options_.reductions) test_sizes(type, operation);
    }
    if (team_.is_first()) report_.print_summary();
    ranks_.close();
    team_.part();
    return report_.has_wrong_results() ? static_cast<int>(Failure::kWrong) : kExitDone;
  }

 private:
  // What all the processes found.
  struct Totals {
    std::vector<RingPart> parts;
    std::int64_t wrong = 0;
  };

  Totals gather(std::int64_t wrong) {
    struct Message {
      RingPart part;
      std::int64_t wrong;
    };
    using Bytes = std::array<char, sizeof(Message)>;
    auto bytes = std::bit_cast<Bytes>(Message{RingPart::of(ranks_.devices()), wrong});
    Totals totals;
    for (const std::string& each : team_.gather({bytes.begin(), bytes.end()})) {
      each.copy(bytes.data(), bytes.size());
      const auto message = std::bit_cast<Message>(bytes);
      totals.parts.push_back(message.part);
      totals.wrong += message.wrong;
    }
    return totals;
  }

  // The iterations are shared among the sizes, so that a sweep takes little longer than one size.
  int share_of(int iterations) const {
    const std::int64_t sizes = options_.sizes.count();
    return static_cast<int>((iterations + sizes - 1) / sizes);
  }

  Sample sample_for(const ElementType& type, const Operation& operation) const {
    return {type, operation.id, ranks_.in_all(), ranks_.first_rank(), options_.gpus};
  }

  // NCCL connects the ranks in their first collective.
  void warm_up() {
    const ElementType& type = options_.types.front();
    const Operation& operation = options_.reductions.front();
    const Sample sample = sample_for(type, operation);
    for (int i = 0; i < share_of(options_.warm_ups); ++i)
      ranks_.reduce({type, operation.id, kMostSampleBytes / type.bytes, false}, sample, i);
    clock_.emplace(gather(0).parts);
  }

  void test_sizes(const ElementType& type, const Operation& operation) {
    const Sample sample = sample_for(type, operation);
    const Sizes& sizes = options_.sizes;
    const auto width = static_cast<std::int64_t>(type.bytes);
    for (std::int64_t size = sizes.least; size <= sizes.most; size = sizes.after(size)) {
      Row row{size / width * width, size / width, type.name, operation.name, {}};
      const std::size_t sampled = std::min<std::size_t>(row.bytes, kMostSampleBytes) / type.bytes;
      row.measurements = {measure({type, operation.id, sampled, false}, sample, row.bytes),
                          measure({type, operation.id, sampled, true}, sample, row.bytes)};
      if (team_.is_first()) report_.print_row(row);
    }
  }

  Measurement measure(const Collective& collective, const Sample& sample, std::int64_t bytes) {
    const Iterations iterations{
        .bytes = bytes,
        .sample_bytes = static_cast<std::int64_t>(collective.count * collective.type.bytes),
        .count = std::max(share_of(options_.iterations), options_.checks)};
    std::int64_t wrong = 0;
    for (int i = 0; i < iterations.count; ++i)
      wrong = std::max(wrong, ranks_.reduce(collective, sample, i));
    const Totals totals = gather(wrong);
    if (!team_.is_first()) return {};
    return {clock_->mean_seconds(totals.parts, iterations), totals.wrong};
  }

  const Options& options_;
  Team& team_;
  Ranks ranks_;
  Report report_;
  std::optional<RingClock> clock_;
};

}  // namespace

int all_reduce_perf(const Strings& arguments) {
  const Options options(arguments);
  if (options.wants_help) {
    print_usage();
    return kExitDone;
  }
  Team team(Placement::from_environment(), options.timeout);
  try {
    team.meet();
    return Test(options, team).run();
  } catch (const std::exception& error) {
    team.fail(Failure::kOther, fmt::format("Test failure: {}", error.what()));
  }
}

}  // namespace rankdrill::all_reduce
