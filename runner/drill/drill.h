// One learner's attempt at one plan: hints, the diagnosis, fixes and the score. It does no input
// or output, so that any front can drive it.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runner/drill/trial.h"

namespace rankdrill {

struct Diagnosis {
  const Cause* cause;
  Culprit culprit;
  const Line* line;  // Of any run's evidence. Null if the learner cited none.
};

struct Attempt {
  const Fix* fix;
  const Trial* rerun;

  bool cured() const { return rerun->outcome == Outcome::kCompleted; }
};

struct ScorePart {
  std::string name;
  int points, possible;
};

struct Score {
  std::vector<ScorePart> parts;
  int total = 0;  // Out of 100, and never below 0.
};

class Drill {
 public:
  static constexpr int kHintCost = 10;

  // Runs the job. Go on only if trial().reproduced(): a run that went otherwise is never graded.
  Drill(Plan plan, TrialSetup setup);
  Drill(const Drill&) = delete;
  Drill& operator=(const Drill&) = delete;

  const Plan& plan() const { return plan_; }
  const Platform& platform() const { return setup_.platform; }
  const Trial& trial() const { return trials_.front(); }
  // The first run, then every rerun.
  const std::deque<Trial>& trials() const { return trials_; }

  // Shuffled by the seed.
  const std::vector<Option>& options() const { return options_; }
  const std::vector<Fix>& fixes() const { return fixes_; }
  const std::vector<FollowUp>& follow_ups() const { return follow_ups_; }

  // The hints taken so far, with one more if there is one.
  const Strings& take_hint();
  void commit(Diagnosis diagnosis);
  // Runs the job again with this fix alone, in a folder under the first run's.
  const Attempt& try_fix(const Fix& fix);
  // The same with any settings. It is not scored. Throws BadInput for ones that cannot work.
  const Trial& experiment(std::vector<Assignment> settings);

  const std::optional<Diagnosis>& diagnosis() const { return diagnosis_; }
  const std::deque<Attempt>& attempts() const { return attempts_; }
  // What the cited line shows, if it is one of the plan's signs.
  const Sign* cited_sign() const;
  Score score() const;

 private:
  const Trial& rerun(const Changes& changes);

  Plan plan_;
  TrialSetup setup_;
  std::deque<Trial> trials_;
  std::vector<Option> options_;
  std::vector<Fix> fixes_;
  std::vector<FollowUp> follow_ups_;
  Strings hints_;
  std::optional<Diagnosis> diagnosis_;
  std::deque<Attempt> attempts_;
};

}  // namespace rankdrill
