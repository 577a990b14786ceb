#include "runner/room/jobs/room_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runner/catalogue/availability.h"
#include "runner/room/rules/wanted_runs.h"

namespace rankdrill::room {

RoomJobs::RoomJobs(asio::io_context& io, Platform platform, QueueLimits limits, RoomEvents events,
                   FindRoom find_room, OnRoomChanged on_room_changed)
    : platform_(std::move(platform)),
      events_(std::move(events)),
      find_room_(std::move(find_room)),
      on_room_changed_(std::move(on_room_changed)),
      queue_(io, limits,
             {.request = std::bind_front(&RoomJobs::request_for, this),
              .on_result = std::bind_front(&RoomJobs::on_result, this),
              .on_progress = std::bind_front(&RoomJobs::on_progress, this),
              .on_change = [this](const std::string& room) { events_.on_change(room, {}); }}) {}

void RoomJobs::require_space(const Room& room) {
  const std::vector<int> known = queue_.runs_of(room.state.id);
  int more = 0;
  int given_up = 0;
  for (int run = 0; run < std::ssize(room.state.runs); ++run) {
    const bool is_pending = room.state.runs[run].state == RunState::kPending;
    const bool is_known = std::ranges::count(known, run) > 0;
    if (is_pending && !is_known) ++more;
    if (!is_pending && is_known && queue_.place({room.state.id, run})) ++given_up;
  }
  const int capacity = queue_.limits().waiting;
  if (more == 0 || queue_.waiting() - given_up + more <= capacity) return;
  throw Refusal(Refusal::kBusy, more > capacity
                                    ? fmt::format("that takes {} jobs, and the queue holds {}; "
                                                  "start the server with a larger --queue",
                                                  more, capacity)
                                    : "the queue is full; try again shortly");
}

void RoomJobs::sync(const Room& room) {
  if (is_over(room.state)) held_answers_.erase(room.state.id);
  const std::set<int> wanted = wanted_runs(room);
  for (const int run : queue_.runs_of(room.state.id)) {
    if (!wanted.contains(run)) queue_.drop({room.state.id, run});
  }
  for (const int run : wanted) {
    const JobQueue::Key key{room.state.id, run};
    if (room.state.runs[run].state == RunState::kPending && !queue_.has(key)) queue_.add(key);
  }
}

JobRequest RoomJobs::request_for(const JobQueue::Key& key, const fs::path& folder) {
  const Room& room = find_room_(key.room);
  const RoomRun& run = room.state.runs[key.run];
  const SharedIncident& incident = room.state.incidents[run.incident];
  const DrillPick& pick = room.state.picks[incident.pick];
  const Platform& platform = suited_to(*room.plan(run.incident), platform_);
  const WorkloadSpec& job = platform.workload->spec();
  if (job.name != pick.workload || job.framework != pick.framework) {
    throw CannotRun(fmt::format(
        "its room was opened on another job; start the server with {}",
        pick.framework.empty() ? "--workload " + pick.workload : "--framework " + pick.framework));
  }
  return {.source = pick.source,
          .incident = incident,
          .run = run,
          .nodes = room.state.nodes,
          .gpus_per_node = room.state.gpus_per_node,
          .fabric = room.state.fabric,
          .scheduler = room.state.scheduler,
          .level = room.state.level,
          .platform = platform,
          .folder = folder,
          .hands_over_answer = room.state.exam && !is_over(room.state)};
}

void RoomJobs::on_progress(const JobQueue::Key& key) {
  for (const Team& team : find_room_(key.room).teams) {
    const auto holds_it = [&](const TeamAttempt& each) {
      return std::ranges::count(each.runs, key.run) > 0;
    };
    if (std::ranges::any_of(team.work, holds_it)) events_.on_change(key.room, team.number);
  }
}

void RoomJobs::on_result(const JobQueue::Key& key, const fs::path& folder,
                         const JobResult& result) {
  Room& room = find_room_(key.room);
  std::vector<int> teams;
  if (!result.ran) {
    events_.on_trouble(fmt::format("a job could not run: {}", result.detail));
    room.fail_run(key.run);
  } else if (room.state.runs[key.run].is_first() && !result.reproduced) {
    events_.on_trouble(fmt::format("a job did not go as planned; it is in {}", folder.string()));
    if (const auto note = pruning_note(folder)) events_.on_trouble(*note);
    room.reject_run(key.run);
  } else {
    reserve_for_room(folder);
    if (!result.answer.empty())
      held_answers_[key.room].hold(RunPaths{folder}.answer(), result.answer);
    teams = room.complete_run(key.run, folder.filename(), result.lines, result.fix_result);
  }
  on_room_changed_(room, teams);
  sync(room);
}

}  // namespace rankdrill::room
