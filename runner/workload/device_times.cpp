#include "runner/workload/device_times.h"

#include <fmt/format.h>

#include <string>

#include "runner/launcher/launcher.h"
#include "sim/train/profile_lines.h"

namespace rankdrill {

void DeviceTimes::complete(int number) {
  RankState& state = launcher_.state().ranks[number];
  Rank& rank = rank_of(number);
  StepTimes& times = state.latest.times;
  times.modelled = launcher_.offers().has(Capability::kVirtualGpus);
  const double wait_ms = rank.loader.wait_before(state.latest.step, times.total_ms());
  times.phase_ms[StepTimes::kData] += wait_ms;
  state.device_ms += wait_ms;

  rank.recent.push_back(state.latest);
  const bool is_last = state.latest.step == launcher_.cluster().world().settings.steps;
  if (rank.recent.size() < kStepsInAProfile && !is_last) return;
  for (const std::string& line : profile_lines(rank.recent))
    launcher_.log().about_rank(number, "INFO", fmt::format("profile of rank {}: {}", number, line));
  rank.recent.clear();
}

DeviceTimes::Rank& DeviceTimes::rank_of(int number) {
  if (const auto known = ranks_.find(number); known != ranks_.end()) return known->second;
  const World& world = launcher_.cluster().world();
  const LoaderModel loader(world.settings, world.layout.world_size(), number);
  return ranks_.emplace(number, Rank{loader, {}}).first->second;
}

}  // namespace rankdrill
