#include "runner/attempt/attempt.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "runner/attempt/choices.h"
#include "runner/catalogue/options.h"
#include "runner/causes/cause_matching.h"

namespace rankdrill {
namespace {

constexpr std::string_view kIsRecording = "this is a recording, so nothing can be run";
constexpr std::string_view kHasNotRun = "the job has not run yet";
constexpr std::string_view kIsRevealed = "the answer has already been revealed";
constexpr std::string_view kNeedsDiagnosis = "commit a diagnosis first";

}  // namespace

Citation citation_of(const Line& line, const Evidence& evidence, int run) {
  const Source& source = *line.source;
  std::set<std::string> also_in;
  for (const Line& other : evidence.lines()) {
    if (!source.is_log && !other.source->is_log && other.source != &source &&
        other.source->node == source.node && other.text == line.text)
      also_in.insert(other.source->path);
  }
  return {run,
          source.path,
          line.line_in_file,
          line.number,
          line.text,
          line.nominal,
          {also_in.begin(), also_in.end()}};
}

Attempt::Attempt(const Plan& plan, AttemptRules rules, AttemptState state)
    : plan_(&plan), rules_(rules), state_(std::move(state)) {}

// A diagnosis shows that the job once ran, even if its run has since been pruned.
AttemptStage Attempt::stage() const {
  if (state_.revealed) return AttemptStage::kRevealed;
  if (state_.answer) return state_.fixes.empty() ? AttemptStage::kCommitted : AttemptStage::kFixing;
  return has_evidence() ? AttemptStage::kInvestigating : AttemptStage::kAlerted;
}

NextStep Attempt::next_step() const {
  if (stage() == AttemptStage::kAlerted) return NextStep::kWaitForJob;
  if (stage() == AttemptStage::kRevealed) return NextStep::kDebrief;
  if (can(LearnerAction::kDiagnose)) return NextStep::kDiagnose;
  if (needs_fix()) return NextStep::kFix;
  return can(LearnerAction::kAnswerFollowUp) ? NextStep::kFollowUp : NextStep::kDebrief;
}

void Attempt::require(LearnerAction action) const {
  if (const auto reason = why_not(action)) throw NotAllowed(std::string(*reason));
}

std::optional<std::string_view> Attempt::why_not(LearnerAction action) const {
  switch (action) {
    case LearnerAction::kUseNodes:
      if (plan_->recorded) return kIsRecording;
      break;
    case LearnerAction::kRerun:
      if (plan_->recorded) return kIsRecording;
      if (!has_evidence()) return kHasNotRun;
      break;
    case LearnerAction::kTakeHint:
      if (!rules_.has_hints()) return "an exam has no hints";
      if (!rules_.hints_on_request) return "in this room the instructor releases the hints";
      return why_not_investigating();
    case LearnerAction::kDiagnose:
      return why_not_investigating();
    case LearnerAction::kChooseFix:
      return why_not_fix();
    case LearnerAction::kAnswerFollowUp:
      if (rules_.exam) return "an exam has no follow-up questions";
      if (state_.revealed) return kIsRevealed;
      if (!state_.answer) return kNeedsDiagnosis;
      if (state_.follow_up_answers.size() >= plan_->lessons.follow_ups.size())
        return "there are no more follow-up questions";
      break;
  }
  return std::nullopt;
}

std::optional<std::string_view> Attempt::why_not_investigating() const {
  if (state_.revealed) return kIsRevealed;
  if (state_.answer) return "the diagnosis is already committed";
  if (!has_evidence()) return kHasNotRun;
  return std::nullopt;
}

// After the reveal, any fix of a graded incident can be tried.
std::optional<std::string_view> Attempt::why_not_fix() const {
  if (plan_->recorded) return kIsRecording;
  if (!state_.answer && !state_.grade) return kNeedsDiagnosis;
  if (rules_.exam && !state_.revealed && !state_.fixes.empty()) return "an exam takes one fix";
  return std::nullopt;
}

// If one fix could not be run on this machine, there is no point in asking for another.
bool Attempt::needs_fix() const {
  return can(LearnerAction::kChooseFix) && !is_fixed() &&
         std::ranges::count(fix_results_, FixResult::kCouldNotRun) == 0;
}

// A fix that is tried after the reveal leads to no second incident.
void Attempt::note_fix_result(FixResult result) {
  const bool is_too_late = state_.revealed && result == FixResult::kUncoversNextFault;
  fix_results_.push_back(is_too_late ? FixResult::kJobCompletes : result);
}

std::optional<FixResult> Attempt::last_success() const {
  std::optional<FixResult> last;
  for (const FixResult result : fix_results_) {
    if (result == FixResult::kJobCompletes || result == FixResult::kUncoversNextFault)
      last = result;
  }
  return last;
}

void Attempt::take_hint(int number) {
  if (number < state_.hints_seen) return;
  require(LearnerAction::kTakeHint);
  if (number != state_.hints_seen || hints_left() == 0)
    throw NotAllowed("that is not the next hint");
  ++state_.hints_seen;
  ++state_.hints_paid;
}

void Attempt::commit(const Diagnosis& diagnosis, std::int64_t at_ms, std::string by) {
  require(LearnerAction::kDiagnose);
  const Culprit& where = diagnosis.culprit;
  // Time that was spent waiting for the job does not count.
  const std::int64_t elapsed_ms = at_ms - std::max(state_.began_ms, evidence_ms_.value_or(0));
  state_.answer = {
      .cause = diagnosis.cause->id,
      .culprit = where.rank ? fmt::format("rank {}", *where.rank) : where.node.value_or("job"),
      .line = diagnosis.line,
      .by = std::move(by),
      .at_ms = at_ms,
      .seconds = static_cast<double>(std::max<std::int64_t>(0, elapsed_ms)) / 1000};
}

const Fix* Attempt::choose_fix(int index) {
  require(LearnerAction::kChooseFix);
  const std::vector<const Fix*> offered = offered_fixes(*plan_);
  if (index < 0 || index >= std::ssize(offered)) throw BadInput("there is no such fix");
  const Fix* fix = offered[index];
  if (state_.revealed) return fix;
  if (std::ranges::count(state_.fixes, fix->id) == 0) state_.fixes.push_back(fix->id);
  return rules_.exam ? nullptr : fix;
}

void Attempt::note_hand_repair(FixResult result) {
  if (!state_.revealed && state_.fixes.empty()) state_.repaired_by_hand = true;
  note_fix_result(result);
}

void Attempt::answer_follow_up(int index) {
  require(LearnerAction::kAnswerFollowUp);
  if (index < 0 || index >= std::ssize(next_follow_up().answers))
    throw BadInput("there is no such answer");
  state_.follow_up_answers.push_back(index);
}

void Attempt::release_hints(int count) {
  if (state_.revealed) return;
  state_.hints_seen = std::clamp(count, state_.hints_seen, state_.hints_seen + hints_left());
}

void Attempt::reveal() {
  if (state_.revealed) return;
  if (stage() != AttemptStage::kAlerted) {
    state_.grade = {plan_->scenario, plan_->cause->id, score().total, plan_->next != nullptr};
  }
  state_.revealed = true;
}

void Attempt::leave() {
  if (state_.answer) reveal();
}

Strings Attempt::hints() const {
  const Strings& all = plan_->lessons.hints;
  return {all.begin(), all.begin() + state_.hints_seen};
}

int Attempt::hints_left() const {
  return rules_.has_hints() ? static_cast<int>(plan_->lessons.hints.size()) - state_.hints_seen : 0;
}

// A recording's own causes were written with its answer in mind. So words are never ranked against
// them, and they can be named only at the levels that offer them as options.
CauseMatch Attempt::match_cause(std::string_view words) const {
  const Cause* exact = offered_options(*plan_).empty() ? cause_called(words)
                                                       : cause_called(words, plan_->own_causes());
  return {exact, exact != nullptr ? std::vector{exact} : likeliest_causes(words)};
}

std::optional<Diagnosis> Attempt::diagnosis() const {
  if (!state_.answer) return std::nullopt;
  const CommittedDiagnosis& answer = *state_.answer;
  const Cause* cause = &stored_cause(answer.cause, plan_->own_causes());
  if (std::ranges::count(plan_->equivalents, cause) > 0) cause = plan_->cause;
  return Diagnosis{cause, Culprit::parse(answer.culprit, plan_->roster()), answer.line};
}

// A compound's stages are built-in scenarios, whose fixes a later release may have changed.
std::vector<const Fix*> Attempt::chosen_fixes() const {
  std::vector<const Fix*> chosen;
  for (const std::string& id : state_.fixes) {
    const auto fix = std::ranges::find(plan_->fixes, id, &Fix::id);
    if (fix != plan_->fixes.end()) chosen.push_back(&*fix);
  }
  return chosen;
}

FollowUp Attempt::next_follow_up() const {
  return offered_follow_ups(*plan_).at(state_.follow_up_answers.size());
}

}  // namespace rankdrill
