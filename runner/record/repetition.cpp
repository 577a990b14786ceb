#include "runner/record/repetition.h"

#include <algorithm>

#include "runner/catalogue/availability.h"
#include "runner/record/schedule.h"

namespace rankdrill {
namespace {

std::vector<CauseCandidate> candidates_in(const std::vector<Scenario>& scenarios) {
  std::vector<CauseCandidate> candidates;
  for (const Scenario& scenario : scenarios) {
    const auto known = std::ranges::find(candidates, scenario.cause, &CauseCandidate::cause);
    if (known == candidates.end()) {
      candidates.push_back({scenario.cause, scenario.difficulty});
    } else {
      known->difficulty = std::min(known->difficulty, scenario.difficulty);
    }
  }
  return candidates;
}

// A compound incident waits until the learner knows both of its causes, unless there is no other.
std::optional<Selection> drill_for(const Cause& cause, std::vector<Scenario> scenarios,
                                   const std::vector<HistoryEntry>& history, Seed seed,
                                   const DrillTarget& target) {
  std::erase_if(scenarios, [&](const Scenario& each) { return each.cause != &cause; });
  Random(seed, "which scenario").shuffle(scenarios);
  std::set<Seed> had;
  for (const HistoryEntry& attempt : history) {
    if (attempt.cause == cause.id) had.insert(attempt.seed);
  }
  const Mastery mastery(history);
  const auto knows = [&](const Plan& plan) {
    return mastery.of(*plan.cause).box >= CauseMastery::kKnown;
  };
  std::optional<Selection> drill;
  for (const Scenario& scenario : scenarios) {
    const std::optional<Plan> plan = target.plan_for(scenario, seed, had);
    if (!plan) continue;
    drill = {scenario, plan->seed};
    if (!plan->next || (knows(*plan) && knows(*plan->next))) break;
  }
  return drill;
}

}  // namespace

std::optional<Plan> DrillTarget::plan_for(const Scenario& scenario, Seed seed,
                                          const std::set<Seed>& had) const {
  constexpr Seed kSeeds = 1'000'000;  // Short enough to type.
  Seed each = Random(seed, scenario.id).next() % kSeeds;
  // Consecutive seeds take the variants in turn.
  for (int variant = 0; variant < scenario.variants; ++variant, ++each) {
    while (had.contains(each)) each += scenario.variants;
    if (auto plan = available_plan(scenario, each, layout, platform)) return plan;
  }
  return std::nullopt;
}

Selection next_drill(const std::vector<Scenario>& scenarios,
                     const std::vector<HistoryEntry>& history, Seed seed,
                     const DrillTarget& target) {
  const Mastery mastery(history);
  const auto drill_of = [&](const Cause& cause) {
    return drill_for(cause, scenarios, history, seed, target);
  };
  std::vector<CauseCandidate> candidates =
      candidates_in(scenarios_to_draw_from(scenarios, target.platform));
  // A missed cause that cannot run here would stay missed, and bring its look-alikes back for ever.
  std::erase_if(candidates, [&](const CauseCandidate& each) {
    return mastery.of(*each.cause).box == CauseMastery::kMissed && !drill_of(*each.cause);
  });
  Random random(seed, "which cause");
  while (!candidates.empty()) {
    const Cause& cause = draw_cause(candidates, mastery, random);
    if (const auto drill = drill_of(cause)) return *drill;
    std::erase_if(candidates, [&](const CauseCandidate& each) { return each.cause == &cause; });
  }
  throw BadInput(kNothingToPick);
}

}  // namespace rankdrill
