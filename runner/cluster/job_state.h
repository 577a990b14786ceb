// What the launcher knows about a job, while it runs and when it has ended.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "runner/cluster/process.h"
#include "sim/control.h"

namespace rankdrill {

enum class Outcome { kCompleted, kDegraded, kFailed, kHung };

// In the order of the enum.
Strings outcome_names();
std::string name_of(Outcome outcome);

struct RankState {
  std::optional<RankEvent::Kind> last_event;
  StepMetrics latest;   // Step 0 until it has finished one.
  MemoryUse memory;     // At its peak.
  std::string refused;  // As in its last event.
  std::optional<ExitStatus> exit;

  // Whether it has said that it is stopping, or has stopped.
  bool ending() const { return exit || last_event >= RankEvent::kFinished; }
};

struct JobState {
  std::vector<RankState> ranks;
  std::optional<Clock::time_point> first_step;
  double first_loss = 0;
  std::optional<Outcome> first_trouble;  // kFailed or kHung.

  void note(int rank, const RankEvent& event);
  void note_trouble(Outcome kind) { first_trouble = first_trouble.value_or(kind); }

  // The first trouble decides. A job with none is degraded if its loss ended up worse than it
  // began.
  Outcome outcome() const;
};

}  // namespace rankdrill
