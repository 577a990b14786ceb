// What a learner is told after the reveal, which every front end shows alike.
#pragma once

#include "runner/attempt/attempt.h"
#include "runner/catalogue/scenario.h"
#include "runner/run/run.h"

namespace rankdrill {

// One step in the chain of events, from the injected fault to its symptoms.
struct TimelineEntry {
  std::string kind;  // "done", "harmless", "evidence", "symptom" or "context".
  std::string text;
  const Line* line = nullptr;
};
std::vector<TimelineEntry> timeline_of(const Plan& plan, const Evidence& evidence);

// "none" if no fault was injected.
std::string culprit_text(const Plan& plan);
// The fewest commands that show the cause: 'errors', and then one for each sign of the cause.
Strings shortest_route(const Plan& plan, const Evidence& evidence);

struct ExplainedChoice {
  std::string text;
  bool right, chosen;
  std::string why;
};
// At the level that offers no options, these are the scenario's other possible causes.
std::vector<ExplainedChoice> explain_options(const Attempt& attempt);
std::vector<ExplainedChoice> explain_fixes(const Attempt& attempt);
std::vector<ExplainedChoice> explain_answers(const FollowUp& question,
                                             std::optional<std::size_t> chosen);

struct DebriefSection {
  std::string title, text;
};
std::vector<DebriefSection> lessons_of(const Plan& plan);
// Titled "Live", "Modelled" and "Staged" or, for a recording, "Recorded" and "Changed".
std::vector<DebriefSection> what_was_real(const Plan& plan, const Platform& platform);

// The same drill on the same workload. Empty unless its scenario and its job come with rankdrill.
std::string command_to_play_again(const Plan& plan, const Platform& platform);

// Of a recording, the built-in scenario that has the same cause, if there is one.
std::optional<Scenario> live_drill_for(const Plan& plan);

}  // namespace rankdrill
