#include "runner/record/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/spelling.h"
#include "base/unicode.h"
#include "runner/record/mastery.h"

namespace rankdrill {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr std::size_t kRecentAttempts = 20;

OrderedJson named_cause(const std::string& id) {
  return {{"id", printable(id)}, {"title", printable(title_of_cause(id))}};
}

OrderedJson family_json(std::string_view family, const Mastery& mastery) {
  constexpr int kStepsToMastery = CauseMastery::kMastered - CauseMastery::kMissed;
  int causes = 0;
  int seen = 0;
  int mastered = 0;
  int steps = 0;
  int attempts = 0;
  int right = 0;
  for (const Cause& cause : all_causes()) {
    if (cause.family != family) continue;
    const CauseMastery& standing = mastery.of(cause);
    ++causes;
    seen += standing.attempts > 0 ? 1 : 0;
    mastered += standing.is_mastered() ? 1 : 0;
    steps += std::clamp(standing.box - CauseMastery::kMissed, 0, kStepsToMastery);
    attempts += standing.attempts;
    right += standing.right;
  }
  return {{"family", family},
          {"causes", causes},
          {"seen", seen},
          {"mastered", mastered},
          {"mastery", 1.0 * steps / (kStepsToMastery * causes)},
          {"attempts", attempts},
          {"right", right}};
}

OrderedJson families_json(const Mastery& mastery) {
  OrderedJson json = OrderedJson::array();
  std::set<std::string_view> listed;
  for (const Cause& cause : all_causes()) {
    if (listed.insert(cause.family).second) json.push_back(family_json(cause.family, mastery));
  }
  return json;
}

OrderedJson causes_json(const Mastery& mastery) {
  OrderedJson json = OrderedJson::array();
  for (const Cause& cause : all_causes()) {
    const CauseMastery& standing = mastery.of(cause);
    json.push_back({{"cause", cause.id},
                    {"title", cause.title},
                    {"family", cause.family},
                    {"attempts", standing.attempts},
                    {"right", standing.right},
                    {"box", standing.box},
                    {"due", standing.is_due()},
                    {"needs_pytorch", cause.needs_pytorch}});
  }
  return json;
}

OrderedJson confusions_json(const Mastery& mastery) {
  std::multimap<int, OrderedJson, std::greater<>> by_count;
  for (const auto& [id, standing] : mastery.seen()) {
    for (const auto& [said, count] : standing.taken_for) {
      by_count.emplace(count, OrderedJson{{"cause", named_cause(id)},
                                          {"taken_for", named_cause(said)},
                                          {"count", count}});
    }
  }
  OrderedJson json = OrderedJson::array();
  for (const auto& [count, confusion] : by_count) json.push_back(confusion);
  return json;
}

OrderedJson recent_json(const std::vector<HistoryEntry>& history) {
  OrderedJson json = OrderedJson::array();
  for (auto each = history.rbegin(); each != history.rend() && json.size() < kRecentAttempts;
       ++each) {
    json.push_back({{"finished_ms", each->finished_ms},
                    {"scenario", printable(each->scenario)},
                    {"cause", named_cause(each->cause)},
                    {"said", each->said.empty() ? OrderedJson() : named_cause(each->said)},
                    {"right", each->is_right()},
                    {"points", each->points},
                    {"seconds", each->seconds ? OrderedJson(*each->seconds) : OrderedJson()},
                    {"level", printable(each->level)},
                    {"front", printable(each->front)}});
  }
  return json;
}

}  // namespace

nlohmann::ordered_json progress_json(Database& database, const std::string& learner) {
  Strings learners = learners_in(database);
  std::erase(learners, "");
  const std::vector<HistoryEntry> history = history_of(database, learner);
  if (history.empty() && !learner.empty()) {
    throw BadInput(learners.empty()
                       ? fmt::format("unknown learner '{}'; nobody has played in a room", learner)
                       : unknown_name("learner", learner, learners));
  }
  std::ranges::transform(learners, learners.begin(), printable);
  const Mastery mastery(history);
  return {{"learner", printable(learner)},
          {"learners", learners},
          {"attempts", history.size()},
          {"right", std::ranges::count_if(history, &HistoryEntry::is_right)},
          {"families", families_json(mastery)},
          {"causes", causes_json(mastery)},
          {"confusions", confusions_json(mastery)},
          {"recent", recent_json(history)}};
}

}  // namespace rankdrill
