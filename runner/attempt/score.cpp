#include "runner/attempt/score.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runner/attempt/attempt.h"
#include "runner/evidence/findings.h"

namespace rankdrill {
namespace {

struct PointsPossible {
  int cause, culprit, line, fix;
};
// A recording has no fix to try, and is still scored out of 100.
constexpr PointsPossible kForARun{45, 15, 20, 20}, kForARecording{55, 20, 25, 0};
constexpr int kRelatedLinePoints = 5;
constexpr const char* kNotAnswered = "not answered";

ScorePart cause_part(const Plan& plan, const std::optional<Diagnosis>& diagnosis, int possible) {
  if (!diagnosis) return {"cause", 0, possible, kNotAnswered};
  return {"cause", diagnosis->cause == plan.cause ? possible : 0, possible,
          fmt::format("you said: {}", diagnosis->cause->title)};
}

ScorePart culprit_part(const Plan& plan, const std::optional<Diagnosis>& diagnosis, int possible) {
  if (!diagnosis) return {"culprit", 0, possible, kNotAnswered};
  const bool is_right = std::ranges::any_of(plan.culprits, [&](const Culprit& culprit) {
    return culprit.is_named_by(diagnosis->culprit, plan.roster());
  });
  return {"culprit", is_right ? possible : 0, possible, "you said: " + diagnosis->culprit.text()};
}

// Of the plan's signs that the line matches, the one that says most. Null if it matches none.
const Sign* best_sign_in(const Plan& plan, const Citation& cited) {
  Strings files = cited.also_in;
  files.push_back(cited.file);
  const Sign* best = nullptr;
  for (const std::string& file : files) {
    const Source source = source_at(file);
    const Line line{cited.number, &source, cited.line, "", cited.text, cited.nominal};
    for (const Sign& sign : plan.signs) {
      if ((best == nullptr || sign.shows < best->shows) && matches(sign, line)) best = &sign;
    }
  }
  return best;
}

ScorePart line_part(const Plan& plan, const std::optional<Diagnosis>& diagnosis, int possible) {
  if (!diagnosis) return {"line", 0, possible, kNotAnswered};
  if (!diagnosis->line) return {"line", 0, possible, "no line was cited"};
  const int number = diagnosis->line->number;
  const Sign* sign = best_sign_in(plan, *diagnosis->line);
  if (sign == nullptr)
    return {"line", 0, possible, fmt::format("line {} does not show the cause", number)};
  // In the order of Sign::Kind.
  constexpr std::array kRemarks = {"shows the cause", "is only a symptom",
                                   "is useful context, but does not show the cause"};
  return {"line", sign->shows_cause() ? possible : kRelatedLinePoints, possible,
          fmt::format("line {} {}", number, kRemarks.at(sign->shows))};
}

// The choice is what is scored, so a fix whose run is cut short costs nothing.
ScorePart fix_part(const Attempt& attempt, int possible) {
  if (attempt.state().repaired_by_hand)
    return {"fix", possible, possible, "your repair by hand worked"};
  const std::vector<const Fix*> chosen = attempt.chosen_fixes();
  if (chosen.empty()) return {"fix", 0, possible, "no fix was tried"};
  if (chosen.front()->cures) return {"fix", possible, possible, "your first fix was right"};
  return {"fix", 0, possible, "your first fix was wrong"};
}

ScorePart hints_part(const Attempt& attempt) {
  const int paid = attempt.state().hints_paid;
  return {"hints", -kHintCost * paid, 0, counted(paid, "hint") + " taken"};
}

}  // namespace

Score score_of(const Attempt& attempt) {
  const Plan& plan = attempt.plan();
  const std::optional<Diagnosis> diagnosis = attempt.diagnosis();
  const PointsPossible possible = plan.recorded ? kForARecording : kForARun;
  Score score{{cause_part(plan, diagnosis, possible.cause),
               culprit_part(plan, diagnosis, possible.culprit),
               line_part(plan, diagnosis, possible.line)}};
  if (possible.fix > 0) score.parts.push_back(fix_part(attempt, possible.fix));
  score.parts.push_back(hints_part(attempt));
  for (const ScorePart& part : score.parts) score.total += part.points;
  score.total = std::max(score.total, 0);
  return score;
}

}  // namespace rankdrill
