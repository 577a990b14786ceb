// The rules of a drill: one learner or team at one incident, from the alert to the reveal.
//
//   alerted ──note_job_ran──▶ investigating ──commit──▶ committed ──choose_fix──▶ fixing
//      └───────────────────────────┴───────────reveal───────┴────────────────────────┴──▶ revealed
//
// An Attempt does no input or output, reads no clock and runs no job. A front, which is the
// terminal or the room, asks it what is allowed, passes on what the learner does, runs the jobs,
// and tells it how they went.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "runner/attempt/attempt_state.h"
#include "runner/attempt/score.h"
#include "runner/catalogue/plan.h"
#include "runner/evidence/evidence.h"

namespace rankdrill {

enum class AttemptStage { kAlerted, kInvestigating, kCommitted, kFixing, kRevealed };

// What a learner can ask to do. Reading the evidence is always allowed.
enum class LearnerAction { kUseNodes, kRerun, kTakeHint, kDiagnose, kChooseFix, kAnswerFollowUp };

// What a front end that leads the learner asks for next.
enum class NextStep { kWaitForJob, kDiagnose, kFix, kFollowUp, kDebrief };

// How the job went with a fix, or after a repair by hand.
enum class FixResult {
  kStillFails,
  kJobCompletes,
  kUncoversNextFault,  // The first fault of a compound incident is gone, and the second shows.
  kCouldNotRun,
};

struct AttemptRules {
  // An exam has no hints and no follow-ups, and takes one fix, which is not run until the reveal.
  bool exam = false;
  bool hints_on_request = true;  // Otherwise only an instructor gives them.

  bool has_hints() const { return !exam; }
};

// The learner asked for something that the attempt does not allow at this stage.
struct NotAllowed : BadInput {
  using BadInput::BadInput;
};

struct Diagnosis {
  const Cause* cause;
  Culprit culprit;
  std::optional<Citation> line;
};

Citation citation_of(const Line& line, const Evidence& evidence, int run);

// What a learner's words for a cause could mean. It never depends on which cause is the answer.
struct CauseMatch {
  const Cause* exact = nullptr;  // The cause whose id or title they are. It needs no confirming.
  std::vector<const Cause*> candidates;  // That one, or else the likeliest, to be confirmed.
};

class Attempt {
 public:
  // Begins an attempt, or resumes one from its state. The plan must outlive it.
  explicit Attempt(const Plan& plan, AttemptRules rules = {}, AttemptState state = {});

  const Plan& plan() const { return *plan_; }
  const AttemptRules& rules() const { return rules_; }
  const AttemptState& state() const { return state_; }

  AttemptStage stage() const;
  NextStep next_step() const;
  bool can(LearnerAction action) const { return !why_not(action); }
  // Throws NotAllowed, with the reason.
  void require(LearnerAction action) const;

  // What the jobs did. Jobs belong to the front end, and teams can share them, so this is no part
  // of the state. A front that resumes an attempt reports it again.

  // The first run failed as planned, and its whole evidence could be read from this time on.
  void note_job_ran(std::int64_t at_ms) { evidence_ms_ = at_ms; }
  void note_fix_result(FixResult result);
  bool has_evidence() const { return evidence_ms_.has_value(); }
  // A fix or a repair by hand got the job past this fault.
  bool is_fixed() const { return last_success().has_value(); }
  // The learner is now due the second incident of a compound, which is an attempt of its own.
  bool has_uncovered_next_fault() const { return last_success() == FixResult::kUncoversNextFault; }

  // What the learner does. Each of these throws NotAllowed or BadInput and then changes nothing.

  // Pays for the hint of that number, from 0, which must be the next. A repeat costs nothing.
  void take_hint(int number);
  void commit(const Diagnosis& diagnosis, std::int64_t at_ms, std::string by = "");
  // By its place in offered_fixes(). Returns the fix that the front end must now run, or null if
  // the choice is only noted. Only the first choice is scored, and none after the reveal.
  const Fix* choose_fix(int index);
  // For a repair by hand that got the job past the fault. One that did not is never scored.
  void note_hand_repair(FixResult result);
  // By its place among the answers of next_follow_up().
  void answer_follow_up(int index);

  // Shows the first `count` hints, free of charge.
  void release_hints(int count);
  // Ends the attempt as it stands, because it is finished, given up or out of time. It is graded
  // if its job ever ran as planned. A second call does nothing.
  void reveal();
  // The learner walks away. That reveals the attempt only if a diagnosis was committed.
  void leave();

  // What the learner has been shown, and has answered.

  Strings hints() const;
  int hints_left() const;
  CauseMatch match_cause(std::string_view words) const;
  // As it is scored: a cause that the evidence bears out just as well reads as the planned one.
  std::optional<Diagnosis> diagnosis() const;
  // Those that the plan still has, in the order chosen.
  std::vector<const Fix*> chosen_fixes() const;
  // Call it only if can(kAnswerFollowUp).
  FollowUp next_follow_up() const;
  Score score() const { return score_of(*this); }

 private:
  std::optional<std::string_view> why_not(LearnerAction action) const;
  std::optional<std::string_view> why_not_investigating() const;
  std::optional<std::string_view> why_not_fix() const;
  std::optional<FixResult> last_success() const;
  bool needs_fix() const;

  const Plan* plan_;
  AttemptRules rules_;
  AttemptState state_;
  std::optional<std::int64_t> evidence_ms_;
  std::vector<FixResult> fix_results_;
};

}  // namespace rankdrill
