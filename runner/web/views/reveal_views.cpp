// The views that hold answers.
#include "runner/attempt/choices.h"
#include "runner/attempt/debrief.h"
#include "runner/evidence/lines.h"
#include "runner/run/summary.h"
#include "runner/web/views/views.h"

namespace rankdrill {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExplainedChoice, text, right, chosen, why)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebriefSection, title, text)
}  // namespace rankdrill

namespace rankdrill::web {
namespace {

using room::Results;

Json cause_json(const Results& results, const std::string& id) {
  return {{"id", id}, {"title", results.title_of(id)}};
}

Json cause_json(const Cause& cause) { return {{"id", cause.id}, {"title", cause.title}}; }

Json timeline_json(const Plan& plan, const Evidence& evidence) {
  Json json = Json::array();
  for (const TimelineEntry& entry : timeline_of(plan, evidence)) {
    json.push_back({{"kind", entry.kind}, {"text", entry.text}, {"line", nullptr}});
    if (const Line* line = entry.line) {
      json.back()["line"] = {{"file", line->source->path},
                             {"line", line->line_in_file},
                             {"label", source_name(*line->source)},
                             {"time", time_of_day(*line)},
                             {"text", clipped(body_of(*line))}};
    }
  }
  return json;
}

Json score_json(const Score& score) {
  Json json = {{"total", score.total}};
  for (const ScorePart& part : score.parts) {
    json["parts"].push_back({{"name", part.name},
                             {"points", part.points},
                             {"possible", part.possible},
                             {"remark", part.remark}});
  }
  return json;
}

std::vector<DebriefSection> lessons_with_other_fault(const Plan& plan) {
  std::vector<DebriefSection> lessons = lessons_of(plan);
  if (plan.next) lessons.push_back({"The fault behind this one", plan.next->cause->title + "."});
  if (!plan.lessons.together.empty()) lessons.push_back({"Two faults", plan.lessons.together});
  return lessons;
}

Strings route_taken(const room::TeamAttempt& work) {
  constexpr std::size_t kLongest = 40;
  Strings route;
  for (const room::Activity& entry : work.activity) {
    if (route.size() < kLongest && (!work.answer || entry.at_ms <= work.answer->at_ms))
      route.push_back(entry.what);
  }
  return route;
}

// The page shows a time as the report writes it, so that the two cannot round it differently.
Json time_json(std::optional<double> seconds) {
  return seconds ? Json(clock_text(*seconds)) : Json();
}

Json drill_json(const Results& results, const Results::DrillTally& drill) {
  Json json = {{"round", drill.round},
               {"part", drill.part},
               {"scenario", drill.scenario},
               {"cause", cause_json(results, drill.cause)},
               {"teams", drill.entries.size()},
               {"right", drill.right()},
               {"median_seconds", drill.median_seconds()},
               {"median_time", time_json(drill.median_seconds())}};
  for (const Results::GradedWork& entry : drill.entries) {
    const auto& answer = entry.work->answer;
    const auto seconds = answer ? std::optional(answer->seconds) : std::nullopt;
    json["answers"].push_back({{"team", entry.team->name},
                               {"said", answer ? cause_json(results, answer->cause) : Json()},
                               {"right", entry.is_right()},
                               {"points", entry.work->grade->points},
                               {"seconds", seconds},
                               {"time", time_json(seconds)}});
  }
  return json;
}

}  // namespace

Json lessons_view(const Plan& plan, const RunResult& first, const Scenario* live) {
  Json json = {{"scenario", plan.scenario},
               {"seed", plan.seed},
               {"cause", cause_json(*plan.cause)},
               {"culprit", culprit_text(plan)},
               {"explanation", plan.lessons.explanation},
               {"timeline", timeline_json(plan, first.evidence)},
               {"follow_ups", Json::array()},
               {"at_scale", nullptr},
               {"live_drill", live != nullptr ? Json(live->id) : Json()},
               {"play_again", command_to_play_again(plan, first.platform)},
               {"lessons", lessons_with_other_fault(plan)},
               {"real", what_was_real(plan, first.platform)}};
  json["route"]["shortest"] = shortest_route(plan, first.evidence);

  for (const FollowUp& each : offered_follow_ups(plan))
    json["follow_ups"].push_back(
        {{"text", each.text}, {"answers", explain_answers(each, std::nullopt)}});
  if (const auto& table = plan.lessons.at_scale) {
    json["at_scale"] = {{"text", table->text}, {"note", kAtScaleNote}};
    json["at_scale"]["table"] = at_scale_table(*table, first);
  }
  return json;
}

Json debrief_view(const room::Room& room, const room::TeamAttempt& work, Json lessons) {
  const Attempt attempt = room.attempt(work);
  lessons["route"]["yours"] = route_taken(work);
  lessons["options"] = explain_options(attempt);
  lessons["fixes"] = explain_fixes(attempt);
  lessons["score"] = score_json(attempt.score());
  return lessons;
}

Json answers_view(const room::Room& room) {
  const room::RoomState& state = room.state;
  Json json = Json::array();
  const auto add = [&](int round, int pick) {
    const Plan whole = room.whole_plan(pick, state.picks[pick].nth_seed(0));
    for (const Plan* plan = &whole; plan != nullptr; plan = plan->next.get()) {
      json.push_back({{"round", round},
                      {"scenario", plan->scenario},
                      {"cause", cause_json(*plan->cause)},
                      {"explanation", plan->lessons.explanation},
                      {"trap", plan->lessons.trap},
                      {"hints", plan->lessons.hints}});
    }
  };
  for (int round = 0; round < state.rounds; ++round) {
    if (state.exam || round == state.round) add(round, round);
  }
  if (state.second_fault && state.second_fault != state.round)
    add(state.round, *state.second_fault);
  return json;
}

Json results_view(const room::Room& room) {
  const Results results(room);
  Json json = {{"title", room.state.title},
               {"scoreboard", Json::array()},
               {"drills", Json::array()},
               {"confusions", Json::array()}};
  for (const Results::CauseMastery& each : results.standings) {
    json["scoreboard"].push_back({{"place", each.place},
                                  {"team", each.team->name},
                                  {"members", each.players},
                                  {"points", each.points()},
                                  {"possible", each.possible},
                                  {"right", each.right()},
                                  {"incidents", each.possible / 100},
                                  {"median_seconds", each.median_seconds()},
                                  {"median_time", time_json(each.median_seconds())}});
  }
  for (const Results::DrillTally& each : results.drills)
    json["drills"].push_back(drill_json(results, each));
  for (const Results::Confusion& each : results.confusions)
    json["confusions"].push_back({{"cause", cause_json(results, each.cause)},
                                  {"taken_for", cause_json(results, each.taken_for)},
                                  {"count", each.count}});
  return json;
}

}  // namespace rankdrill::web
