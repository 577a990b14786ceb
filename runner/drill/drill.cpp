#include "runner/drill/drill.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/random.h"
#include "runner/drill/findings.h"

namespace rankdrill {
namespace {

constexpr int kCausePoints = 45, kCulpritPoints = 15, kLinePoints = 20, kFixPoints = 20;
constexpr int kRelatedLinePoints = 5;

// The scenario's id is in the seed, or one seed would put every drill's answer in the same place.
template <class T>
std::vector<T> shuffled(std::vector<T> items, const Plan& plan, std::string_view what) {
  Random(plan.seed, fmt::format("{} {}", plan.scenario, what)).shuffle(items);
  return items;
}

}  // namespace

Drill::Drill(Plan plan, TrialSetup setup)
    : plan_(std::move(plan)),
      setup_(std::move(setup)),
      options_(shuffled(plan_.options, plan_, "options")),
      fixes_(shuffled(plan_.fixes, plan_, "fixes")),
      follow_ups_(plan_.lessons.follow_ups) {
  for (FollowUp& each : follow_ups_) each.answers = shuffled(each.answers, plan_, each.text);
  trials_.push_back(run_trial(plan_, {}, setup_));
}

const Strings& Drill::take_hint() {
  if (hints_.size() < plan_.lessons.hints.size())
    hints_.push_back(plan_.lessons.hints[hints_.size()]);
  return hints_;
}

void Drill::commit(Diagnosis diagnosis) {
  if (diagnosis_) throw std::logic_error("a diagnosis cannot be changed");
  diagnosis_ = std::move(diagnosis);
}

const Attempt& Drill::try_fix(const Fix& fix) {
  return attempts_.emplace_back(Attempt{&fix, &rerun({.fix = &fix})});
}

const Trial& Drill::experiment(std::vector<Assignment> settings) {
  return rerun({.settings = std::move(settings)});
}

const Trial& Drill::rerun(const Changes& changes) {
  setup_.platform.check_room(changed_world(plan_, changes));
  TrialSetup setup = setup_;
  setup.folder /= fmt::format("reruns/{}", trials_.size());
  setup.started = Clock::now();
  fs::create_directories(setup.folder);
  return trials_.emplace_back(run_trial(plan_, changes, setup));
}

const Sign* Drill::cited_sign() const {
  if (!diagnosis_ || diagnosis_->line == nullptr) return nullptr;
  const Sign* best = nullptr;
  for (const Sign& sign : plan_.signs) {
    if ((best == nullptr || sign.shows < best->shows) && matches(sign, *diagnosis_->line)) {
      best = &sign;
    }
  }
  return best;
}

Score Drill::score() const {
  const auto all_or_nothing = [](std::string name, bool right, int points) {
    return ScorePart{std::move(name), right ? points : 0, points};
  };
  const auto is_named = [&](const Culprit& culprit) {
    return culprit.is_named_by(diagnosis_->culprit, plan_.world.layout);
  };
  const Sign* cited = cited_sign();
  Score score{{
      all_or_nothing("cause", diagnosis_ && diagnosis_->cause == plan_.cause, kCausePoints),
      all_or_nothing("culprit", diagnosis_ && std::ranges::any_of(plan_.culprits, is_named),
                     kCulpritPoints),
      {"line", cited == nullptr ? 0 : (cited->shows_cause() ? kLinePoints : kRelatedLinePoints),
       kLinePoints},
      all_or_nothing("fix", !attempts_.empty() && attempts_.front().fix->cures, kFixPoints),
      {"hints", -kHintCost * static_cast<int>(hints_.size()), 0},
  }};
  for (const ScorePart& part : score.parts) score.total += part.points;
  score.total = std::max(score.total, 0);
  return score;
}

}  // namespace rankdrill
