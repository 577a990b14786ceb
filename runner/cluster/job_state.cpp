#include "runner/cluster/job_state.h"

namespace rankdrill {

Strings outcome_names() { return {"completed", "degraded", "failed", "hung"}; }

std::string name_of(Outcome outcome) { return outcome_names().at(static_cast<int>(outcome)); }

void JobState::note(int rank, const RankEvent& event) {
  RankState& state = ranks.at(rank);
  state.last_event = event.kind;
  state.refused = event.refused;
  if (event.kind == RankEvent::kFailed) note_trouble(Outcome::kFailed);
  if (event.kind == RankEvent::kTimedOut) note_trouble(Outcome::kHung);
  if (event.kind >= RankEvent::kStep) state.memory = event.metrics.memory;
  if (event.kind != RankEvent::kStep) return;
  state.latest = event.metrics;
  if (!first_step) {
    first_step = Clock::now();
    first_loss = event.metrics.global_loss;
  }
}

Outcome JobState::outcome() const {
  constexpr double kBatchNoise = 1.05;
  const bool sound = ranks.at(0).latest.global_loss <= first_loss * kBatchNoise;  // False for NaN.
  return first_trouble.value_or(sound ? Outcome::kCompleted : Outcome::kDegraded);
}

}  // namespace rankdrill
