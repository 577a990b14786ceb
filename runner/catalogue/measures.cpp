#include "runner/catalogue/measures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace rankdrill {
namespace {

using Steps = std::span<const StepMetrics>;

std::string as_loss(double value) { return fmt::format("{:#.4g}", value); }
std::string as_share(double value) { return fmt::format("{:.0f}%", 100 * value); }
std::string as_tenths(double value) { return fmt::format("{:.1f}", value); }
std::string as_whole(double value) { return fmt::format("{:.0f}", value); }

// The first steps of a run set connections up. On a busy machine a rank also queues for a core,
// which no fix could mend.
double median_wall_ms(Steps steps) {
  std::vector<double> times;
  for (const StepMetrics& step : steps) times.push_back(step.step_ms - step.cpu_wait_ms);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

double Measure::of(const std::vector<StepMetrics>& metrics) const {
  std::map<int, std::vector<StepMetrics>> by_rank;
  for (const StepMetrics& step : metrics) by_rank[step.rank].push_back(step);
  double worst = NAN;
  for (const auto& [rank, steps] : by_rank) {
    worst = more_is_better ? std::fmin(worst, of_rank(steps)) : std::fmax(worst, of_rank(steps));
  }
  return worst;
}

const std::vector<Measure>& all_measures() {
  static const std::vector<Measure> measures = {
      {"loss", "last loss", false, Measure::kUntimed,
       [](Steps steps) { return steps.back().global_loss; }, as_loss},
      {"held_out_loss", "held-out loss", false, Measure::kUntimed,
       [](Steps steps) { return steps.back().held_out_loss; }, as_loss},
      {"grad_noise", "gradient noise", false, Measure::kUntimed,
       [](Steps steps) { return mean_of(steps).grad_noise; }, as_share},
      {"tokens_per_second", "tokens a second", true, Measure::kByDevice,
       [](Steps steps) { return mean_of(steps).tokens_per_second(); }, as_whole},
      {"utilisation", "GPU utilisation", true, Measure::kByDevice,
       [](Steps steps) { return mean_of(steps).times.utilisation(); }, as_share},
      {"device_step_ms", "ms a step", false, Measure::kByDevice,
       [](Steps steps) { return mean_of(steps).times.total_ms(); }, as_tenths},
      {"step_ms", "wall ms a step (less CPU queueing)", false, Measure::kByWall, median_wall_ms,
       as_whole},
  };
  return measures;
}

std::string Goal::text() const {
  return fmt::format("{} at {} {}", measure->title, measure->more_is_better ? "least" : "most",
                     measure->text(bound));
}

std::vector<StepMetrics> steps_of_rank(const std::vector<StepMetrics>& metrics, int rank) {
  std::vector<StepMetrics> steps;
  std::ranges::copy_if(metrics, std::back_inserter(steps),
                       [&](const StepMetrics& step) { return step.rank == rank; });
  return steps;
}

}  // namespace rankdrill
