#include "runner/web/views/static_view.h"

#include "base/spelling.h"
#include "runner/attempt/choices.h"
#include "runner/catalogue/availability.h"
#include "runner/catalogue/options.h"
#include "runner/room/jobs/tools.h"
#include "runner/run/summary.h"
#include "runner/web/views/json_text.h"

namespace rankdrill::web {
namespace {

Json nodes_json(const Roster& roster) {
  Json nodes = Json::array();
  for (const NodeRanks& each : roster)
    nodes.push_back({{"name", each.node}, {"ranks", each.ranks}});
  return nodes;
}

Json tools_json(const Platform& platform, const World& world) {
  Json json = Json::array();
  for (const room::Tool& tool : room::tools_on(platform, world)) {
    Strings takes;
    if (tool.takes_target) takes.emplace_back("target");
    if (tool.takes_port) takes.emplace_back("port");
    json.push_back({{"name", tool.name},
                    {"shows", tool.shows},
                    {"saved", tool.saved.empty() ? Json() : Json(tool.saved)},
                    {"runs", !tool.command.empty()},
                    {"takes", takes}});
  }
  return json;
}

StaticView static_view_of(const Plan& plan, const Platform& platform) {
  Json json = {
      {"page", plan.lessons.alert},
      {"goals", Json::array()},
      {"recording", plan.recorded ? Json(plan.recorded->title) : Json()},
      {"platform", plan.recorded ? kRecordingLabel : suited_to(plan, platform).text(plan.world)},
      {"nodes", nodes_json(plan.roster())},
      {"quiet", plan.world.nccl_is_quiet},
      {"tools", plan.recorded ? Json::array() : tools_json(suited_to(plan, platform), plan.world)},
      {"knobs", Json::array()}};
  for (const Goal& goal : plan.goals) json["goals"].push_back(goal.text());
  for (const room::RerunSetting& setting : room::rerun_settings_of(plan))
    json["knobs"].push_back(
        {{"name", setting.name}, {"value", setting.value}, {"choices", setting.choices}});
  const std::vector<const Fix*> fixes = offered_fixes(plan);
  StaticView fixed{room::to_text(json), {}, texts_of(fixes), {}};
  for (const Fix* each : fixes) fixed.fix_ids.push_back(each->id);
  for (const Option& each : offered_options(plan)) fixed.options.emplace_back(each.cause->title);
  return fixed;
}

}  // namespace

const StaticView& StaticViewCache::of(const std::shared_ptr<const Plan>& plan,
                                      const Platform& platform) {
  if (const auto kept = kept_.find(plan); kept != kept_.end()) return kept->second;
  std::erase_if(kept_, [](const auto& each) { return each.first.expired(); });
  return kept_[plan] = static_view_of(*plan, platform);
}

}  // namespace rankdrill::web
