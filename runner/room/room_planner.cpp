#include "runner/room/room_planner.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/catalogue/availability.h"
#include "runner/import/recording_reader.h"
#include "runner/room/rules/checked_text.h"
#include "runner/room/storage/run_retention.h"
#include "runner/run/pruning.h"

namespace rankdrill::room {
namespace {

void check_request(const RoomRequest& request) {
  const int sources = static_cast<int>(request.drills.has_value()) +
                      static_cast<int>(request.track.has_value()) +
                      static_cast<int>(request.code.has_value());
  if (sources > 1) throw BadInput("give only one of drills, a track and a code");
  if (sources == 0 && !request.solo && !request.exam)
    throw BadInput("pick some drills, or a track");
  if (request.minutes && !request.exam) throw BadInput("only an exam has minutes");
  if (request.code && request.seed) throw BadInput("a code already stands for a seed");
  if (request.drills &&
      (request.drills->empty() || std::ssize(*request.drills) > Room::kMostRounds))
    throw BadInput(fmt::format("a room has 1 to {} drills", Room::kMostRounds));
}

std::optional<std::string> why_not(const Scenario& scenario, Seed seed, const DrillTarget& target) {
  if (!scenario.fits(seed, target.layout)) return "this drill does not run on the server's layout";
  const WorkloadProfile profile = target.platform.workload->profile();
  return why_unavailable(scenario.plan(seed, target.layout, Difficulty::kEasy, profile),
                         target.platform);
}

// All the variants of a round run on one workload.
DrillTarget target_for(const Scenario& scenario, Seed seed, const DrillTarget& target) {
  if (!target.platform.other_workload) return target;
  const Seed first = first_available_seed(scenario, seed, target.layout, target.platform);
  return {target.layout, workload_for_drill(scenario, first, target.layout, target.platform)};
}

// A room keeps its own copy, as it does of a scenario's text, since the instructor's may be edited.
DrillPick pick_recording(const fs::path& folder) {
  const SavedRun recording = importing::open_recording(folder, Difficulty::kEasy);
  const RunLease lease;
  const RunPaths copy{lease.folder()};
  std::error_code error;
  fs::copy(RunPaths{folder}.logs(), copy.logs(), fs::copy_options::recursive, error);
  if (error) {
    throw CannotRun(fmt::format("cannot copy a recording's logs to {}: {}", copy.root.string(),
                                error.message()));
  }
  reserve_for_room(copy.root);
  return {.scenario = recording.plan.scenario,
          .source = recording.plan.source,
          .offsets = {0},
          .recording = copy.root.filename(),
          .lines = recording.result.evidence.lines().size()};
}

}  // namespace

RoomPlanner::RoomPlanner(std::vector<Scenario> scenarios, Layout layout, const Platform& platform,
                         fs::path recordings)
    : scenarios_(std::move(scenarios)),
      target_{layout, platform},
      recordings_(std::move(recordings)) {
  for (const Scenario& each : scenarios_) {
    const Seed seed = first_available_seed(each, 0, layout, platform);
    items_.push_back({&each, why_not(each, seed, target_for(each, seed, target_))});
  }
}

std::vector<importing::RecordingListing> RoomPlanner::recordings() const {
  std::vector<importing::RecordingListing> listings = importing::recordings_in(recordings_);
  for (importing::RecordingListing& each : listings) {
    if (std::ranges::count(scenarios_, each.id, &Scenario::id) == 0) continue;
    each.problem = fmt::format("a scenario also has the id '{}'; change one", each.id);
    each.id += " (recording)";
  }
  return listings;
}

const Scenario* RoomPlanner::live_drill(const Plan& plan) const {
  const auto item = std::ranges::find_if(items_, [&](const Item& each) {
    return each.scenario->id == plan.cause->id && !each.unavailable;
  });
  return plan.recorded && item != items_.end() ? item->scenario : nullptr;
}

RoomState RoomPlanner::room_for(const RoomRequest& request,
                                const std::function<std::vector<HistoryEntry>()>& history) const {
  check_request(request);
  const Seed seed = request.seed.value_or(fresh_seed());
  std::string title = request.exam ? "Exam" : (request.solo ? "Practice" : "Drill room");
  // A seed picks the same drills whether or not the server has PyTorch.
  const auto& other = target_.platform.other_workload;
  const DrillTarget pool = request.seed && other ? DrillTarget{target_.layout, *other} : target_;
  std::vector<Selection> selections;
  if (request.track) {
    const Track& track = find_named("track", *request.track, tracks_, &Track::id);
    title = track.title;
    selections = drills_of(track, seed, target_);
  } else if (request.code) {
    selections = {read_code(*request.code, scenarios_)};
  } else if (request.exam && !request.drills) {
    selections = exam_drills(scenarios_, seed, pool);
  } else if (!request.drills) {
    selections = {next_drill(scenarios_, history(), seed, pool)};
  }

  RoomState state{.title = request.title && !trim(*request.title).empty()
                               ? checked_text("a title", *request.title, 80)
                               : title,
                  .solo = request.solo,
                  .exam = request.exam,
                  .own_seeds = request.own_seeds,
                  .own_hints = request.own_hints && !request.exam,
                  .level = request.level,
                  .nodes = target_.layout.nodes,
                  .gpus_per_node = target_.layout.gpus_per_node,
                  .fabric = target_.layout.fabric,
                  .scheduler = target_.layout.scheduler};
  if (request.exam) state.limit_ms = std::int64_t{60'000} * request.minutes.value_or(kExamMinutes);
  for (const Selection& each : selections) state.picks.push_back(pick(each, request.own_seeds));
  try {
    for (const std::string& id : request.drills.value_or(Strings{}))
      state.picks.push_back(
          pick_named(id, seed + static_cast<Seed>(state.picks.size()), request.own_seeds));
  } catch (...) {
    release_copies(state.picks);
    throw;
  }
  state.rounds = static_cast<int>(state.picks.size());
  return state;
}

std::optional<DrillPick> RoomPlanner::second_fault(const Room& room,
                                                   const std::optional<std::string>& drill) const {
  const RoomState& state = room.state;
  const DrillPick& first = state.picks.at(state.round);
  if (drill) return pick_named(*drill, first.seed, state.own_seeds);
  if (room.whole_plan(state.round, first.nth_seed(0)).next) return std::nullopt;

  // Something else that goes wrong, and only one thing.
  std::vector<Scenario> others = scenarios_;
  const Strings played = names_of(state.picks, &DrillPick::scenario);
  std::erase_if(others, [&](const Scenario& each) {
    return each.is_compound() || each.cause->no_fault || std::ranges::count(played, each.id) > 0;
  });
  return pick(pick_next(others, fresh_seed(), target_.layout, target_.platform), state.own_seeds);
}

DrillPick RoomPlanner::live_pick(const Room& room) const {
  const RoomState& state = room.state;
  only_if(state.phase == RoomPhase::kRevealed, "nothing has been revealed yet");
  const Scenario* live =
      live_drill(room.whole_plan(state.round, state.picks.at(state.round).nth_seed(0)));
  only_if(live != nullptr, "this round is no recording with a live drill that can run here");
  return pick({*live, fresh_seed()}, state.own_seeds);
}

DrillPick RoomPlanner::pick_named(const std::string& id, Seed seed, bool own_seeds) const {
  if (const auto scenario = std::ranges::find(scenarios_, id, &Scenario::id);
      scenario != scenarios_.end())
    return pick({*scenario, seed}, own_seeds);
  Strings ids = names_of(scenarios_, &Scenario::id);
  for (const importing::RecordingListing& each : recordings()) {
    if (each.id == id)
      return each.problem ? throw BadInput(*each.problem) : pick_recording(each.folder);
    ids.push_back(each.id);
  }
  throw BadInput(unknown_name("scenario", id, ids));
}

DrillPick RoomPlanner::pick(const Selection& selection, bool own_seeds) const {
  const Scenario& scenario = selection.scenario;
  const DrillTarget target = target_for(scenario, selection.seed, target_);
  DrillPick pick{scenario.id, scenario.text(), selection.seed, scenario.variants};
  pick.workload = target.platform.workload->name();
  pick.framework = target.platform.workload->spec().framework;
  pick.cuda_major = target.platform.workload->profile().cuda_major;
  std::optional<std::string> reason;
  for (int variant = 0; variant < scenario.variants && (own_seeds || pick.offsets.empty());
       ++variant) {
    reason = why_not(scenario, selection.seed + variant, target);
    if (!reason) pick.offsets.push_back(variant);
  }
  if (pick.offsets.empty()) throw BadInput(reason.value());
  return pick;
}

}  // namespace rankdrill::room
