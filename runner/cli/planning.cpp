#include "runner/cli/planning.h"

#include "runner/catalogue/availability.h"
#include "runner/platform/gpu_use.h"

namespace rankdrill {
namespace {

// The size of a job that takes settings is known already.
bool can_be_measured(const Platform& platform) {
  return !platform.offers(Capability::kSettings) && platform.offers(Capability::kVirtualGpus);
}

}  // namespace

const std::string& required_scenario(const Request& request) {
  if (request.scenarios.empty()) throw BadInput("name a scenario; 'rankdrill list' shows them");
  return request.scenarios[0];
}

Platform platform_for(const Plan& plan, const Platform& platform) {
  if (const auto reason = why_unavailable(plan, platform)) throw CannotRun(*reason);
  return suited_to(plan, platform);
}

Plan plan_of(const Request& request, const Selection& selection, const WorkloadProfile& profile) {
  return selection.scenario.plan(selection.seed, request.layout,
                                 request.difficulty.value_or(Difficulty::kEasy), profile);
}

Plan plan_of(const Request& request, const Selection& selection) {
  return plan_of(request, selection, request.platform.workload_profile());
}

Plan plan_on(Screen& screen, const Platform& platform, const Request& request,
             Selection selection) {
  if (!request.seed && !request.code)
    selection.seed =
        first_available_seed(selection.scenario, selection.seed, request.layout, platform);
  const Platform& chosen =
      workload_for_drill(selection.scenario, selection.seed, request.layout, platform);
  Plan plan = plan_of(request, selection, chosen.workload->profile());
  // Where the drill is a surprise, measuring for some faults alone would give them away.
  const bool is_measured = plan.world.needs_measuring || request.scenarios.empty();
  if (!is_measured || !can_be_measured(platform) || why_unavailable(plan, platform)) return plan;
  return plan_of(request, selection, measured_profile(screen, platform, request.layout));
}

WorkloadProfile measured_profile(Screen& screen, const Platform& platform, Layout layout) {
  WorkloadProfile profile = platform.workload->profile();
  if (!can_be_measured(platform)) return profile;
  screen.paragraph(
      {"Running your command's first steps with nothing wrong, to fit the drill to its size.",
       Style::kDim});
  profile.use_by_rank = measure_gpu_use(platform, layout);
  return profile;
}

}  // namespace rankdrill
