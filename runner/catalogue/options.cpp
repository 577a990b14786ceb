#include "runner/catalogue/options.h"

#include <algorithm>

#include "runner/causes/look_alikes.h"

namespace rankdrill {
namespace {

// A group that a cause of PyTorch's extends gives way to the larger one. If both were offered, that
// cause would be the answer in more of its drills than the others are.
void drop_extended_groups(std::vector<CauseGroup>& groups) {
  const std::vector<CauseGroup> all = groups;
  std::erase_if(groups, [&](const CauseGroup& group) {
    return std::ranges::any_of(all, [&](const CauseGroup& larger) {
      return larger.size() > group.size() && std::ranges::any_of(larger, &Cause::needs_pytorch) &&
             std::ranges::all_of(
                 group, [&](const Cause* each) { return std::ranges::count(larger, each) > 0; });
    });
  });
}

}  // namespace

std::vector<Option> offered_options(const Plan& plan) {
  constexpr std::size_t kMostOffered = 4;
  // Typed words are matched only against the catalogue, so any other cause needs options.
  if (plan.level == Difficulty::kHard && is_in_catalogue(plan.cause->id)) return {};
  std::vector<Option> options = shuffled(plan.options, plan, "options");
  if (plan.recorded || options.size() <= kMostOffered) return options;
  Random random(plan.seed, plan.scenario + " offered");

  const bool close = plan.level == Difficulty::kMedium;
  const auto is_offered = [&](const Cause* cause) {
    return std::ranges::count(options, cause, &Option::cause) > 0;
  };
  std::vector<CauseGroup> close_groups = close_groups_of(*plan.cause, plan.own_causes());
  // Such a group is no part of this drill on any other job.
  std::erase_if(close_groups, [&](const CauseGroup& group) {
    return std::ranges::any_of(
        group, [&](const Cause* each) { return each->needs_pytorch && !is_offered(each); });
  });
  std::vector<CauseGroup> groups =
      close ? close_groups : wide_groups_of(*plan.cause, plan.own_causes());
  // An instructor's own scenario need not offer a whole group.
  std::erase_if(groups,
                [&](const CauseGroup& group) { return !std::ranges::all_of(group, is_offered); });
  drop_extended_groups(groups);
  if (!groups.empty()) {
    const CauseGroup& group = random.pick(groups);
    std::erase_if(options,
                  [&](const Option& each) { return std::ranges::count(group, each.cause) == 0; });
  }
  const auto is_close = [&](const Option& option) {
    return close && std::ranges::any_of(close_groups, [&](const CauseGroup& group) {
             return std::ranges::count(group, option.cause) > 0;
           });
  };
  while (options.size() > kMostOffered) {
    const auto each = options.begin() + random.between(0, static_cast<int>(options.size()) - 1);
    if (each->cause != plan.cause && (!is_close(*each) || std::ranges::all_of(options, is_close)))
      options.erase(each);
  }
  return options;
}

}  // namespace rankdrill
