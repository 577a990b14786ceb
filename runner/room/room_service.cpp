#include "runner/room/room_service.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/catalogue/availability.h"
#include "runner/room/rules/admission.h"
#include "runner/room/rules/secrets.h"
#include "runner/room/rules/wanted_runs.h"

namespace rankdrill::room {
namespace {

std::set<int> every_team(const Room& room) {
  std::set<int> numbers;
  for (const Team& team : room.teams) numbers.insert(team.number);
  return numbers;
}

}  // namespace

RoomService::RoomService(asio::io_context& io, Database& database, Platform platform,
                         QueueLimits limits, RoomEvents events)
    : events_(std::move(events)),
      store_(database),
      retention_(limits.idle),
      jobs_(
          io, std::move(platform), limits, events_,
          [this](const std::string& id) -> Room& { return *find(id); },
          std::bind_front(&RoomService::save_job_result, this)),
      ticker_(io) {
  for (Room& stored : store_.load()) {
    Room& room = rooms_.emplace_back(std::move(stored));
    for (Team& team : room.teams) {
      for (TeamAttempt& work : team.work) {
        for (NodeCommand& command : work.commands) command.done = true;
      }
    }
    index_seats(room);
    jobs_.sync(room);
  }
  retention_.resume(rooms_);
  tick();
}

RoomService::~RoomService() {
  store_.save_clocks_later();
  flush();
}

Room* RoomService::find(const std::string& id) {
  const auto found = std::ranges::find(
      rooms_, id, [](const Room& room) -> auto& { return room.state.id; });
  return found != rooms_.end() ? &*found : nullptr;
}

std::optional<Seat> RoomService::seat(const std::string& token) {
  const auto found = teams_by_token_.find(token);
  if (found == teams_by_token_.end()) return std::nullopt;
  Room& room = *found->second.first;
  Team& team = room.teams[found->second.second];
  const auto member = std::ranges::find(team.members, token, &Member::token);
  if (member == team.members.end()) return std::nullopt;  // They have been removed.
  return Seat{room, team, member->name};
}

void RoomService::index_seats(Room& room) {
  for (const Team& team : room.teams) {
    for (const Member& member : team.members) teams_by_token_[member.token] = {&room, team.number};
  }
}

Room& RoomService::open(RoomState state) {
  state.id = make_room_id();
  state.code = state.solo ? "" : make_join_code();
  state.opened_at = epoch_ms();
  Room& room = rooms_.emplace_back(std::move(state));
  try {
    commit(room, {.state = true}, [&] {
      if (!room.state.solo) return;
      admit(room, {.name = "you"});
      room.start();
    });
  } catch (...) {
    release_copies(room.state.picks);
    rooms_.pop_back();
    throw;
  }
  return room;
}

std::optional<std::string> RoomService::join(std::string_view code, const std::string& name,
                                             const std::string& team_name) {
  for (Room& room : rooms_) {
    if (room.state.solo || room.state.phase == RoomPhase::kEnded) continue;
    const auto coded = std::ranges::find_if(
        room.teams, [&](const Team& each) { return is_same_code(code, each.code); });
    if (coded == room.teams.end() && !is_same_code(code, room.state.code)) continue;
    const JoinRequest request{name, team_name, coded != room.teams.end() ? &*coded : nullptr};
    const Team* team = team_for(room, request);
    std::string token;
    commit(room, {.teams = team == nullptr ? std::set<int>{} : std::set{team->number}},
           [&] { token = admit(room, request); });
    return token;
  }
  return std::nullopt;
}

void RoomService::add_second_fault(Room& room, const std::optional<DrillPick>& pick) {
  try {
    change(room, [&] { room.add_second_fault(pick); });
  } catch (...) {
    if (pick) release_copies({*pick});
    throw;
  }
}

void RoomService::change(Room& room, const std::function<void()>& action) {
  commit(room, {.teams = every_team(room)}, action);
}

void RoomService::change(const Seat& seat, const std::function<void()>& action) {
  commit(seat.room, {.teams = {seat.team.number}}, action);
}

// `rows` has the teams that the action may change. It may also add some.
void RoomService::commit(Room& room, RoomStore::Rows rows, const std::function<void()>& action) {
  const RoomState before = room.state;
  const Clock::time_point clock_started = room.clock_started;
  const std::size_t team_count = room.teams.size();
  std::vector<Team> teams_before;
  teams_before.reserve(rows.teams.size());
  for (const int number : rows.teams) teams_before.push_back(room.teams[number]);
  try {
    action();
    give_up_unwanted_runs(room);
    if (room.state.runs != before.runs) jobs_.require_space(room);
    for (const Team& team : teams_before) {
      if (team == room.teams[team.number]) rows.teams.erase(team.number);
    }
    for (std::size_t added = team_count; added < room.teams.size(); ++added)
      rows.teams.insert(static_cast<int>(added));
    rows.state |= room.state != before;
    rows.grades = before.phase < RoomPhase::kRevealed && room.state.phase >= RoomPhase::kRevealed;
    store_.save(room, rows);
  } catch (...) {
    if (room.state != before) room.forget_plans();
    room.state = before;
    room.clock_started = clock_started;
    room.teams.resize(team_count);
    for (Team& team : teams_before) room.teams[team.number] = std::move(team);
    throw;
  }
  retention_.note_use(room);
  index_seats(room);
  jobs_.sync(room);
  if (rows.teams.empty() && room.state == before) return;
  const bool is_private = rows.teams.size() == 1 && room.state == before;
  events_.on_change(room.state.id, is_private ? std::optional(*rows.teams.begin()) : std::nullopt);
}

void RoomService::save_job_result(Room& room, const std::vector<int>& teams) {
  retention_.note_use(room);  // A fix can be run in a room that is over.
  for (const int team : teams) save_later(room, team);
  save_later(room, {});
  flush();
}

void RoomService::note_activity(const TeamActions& actions, std::string_view what) {
  actions.note_activity(what);
  save_later(actions.room, actions.team.number);
}

int RoomService::run_command(const TeamActions& actions, const ToolCall& call) {
  actions.require(LearnerAction::kUseNodes);
  const auto plan = actions.room.plan(actions.work.incident);
  call.check(suited_to(*plan, platform()), plan->world);
  WorkerProcess* worker = queue().worker({actions.room.state.id, actions.work.runs.front()});
  only_if(worker != nullptr && worker->is_live(),
          "the nodes are not up; their saved output is still here");
  const int number = actions.note_command(call.text());
  const auto on_output = [this, &room = actions.room, team = actions.team.number,
                          incident = actions.work.incident, number](const std::string& output) {
    TeamAttempt& work = *std::ranges::find(room.teams[team].work, incident, &TeamAttempt::incident);
    try {
      const fs::path file = output_file(room, room.teams[team], work, number);
      fs::create_directories(file.parent_path());
      write_file(file, output);
    } catch (const std::system_error& error) {
      events_.on_trouble(error.what());
    }
    work.commands[number].done = true;
    save_later(room, team);
  };
  try {
    worker->call(call, on_output);
  } catch (const Refusal&) {
    actions.work.commands.pop_back();
    throw;
  }
  save_later(actions.room, actions.team.number);
  return number;
}

fs::path RoomService::output_file(const Room& room, const Team& team, const TeamAttempt& work,
                                  int command) {
  return folder_of(room.first_run(work)) / "commands" /
         fmt::format("{}-{}.txt", team.number, command);
}

void RoomService::note_presence(Room& room) {
  if (retention_.reclaim(room)) change(room, [&] { room.replace_pruned_runs(); });
  retention_.note_use(room);
  store_.note_clock(room);
}

void RoomService::save_later(const Room& room, std::optional<int> team) {
  store_.save_later(room, team);
  events_.on_change(room.state.id, team);
}

void RoomService::flush() {
  try {
    store_.flush();
  } catch (const CannotRun& error) {
    report_once(error.what());
  }
}

// Whatever failed is retried every second, and would otherwise be reported each time.
void RoomService::report_once(const std::string& trouble) {
  if (std::exchange(last_trouble_, trouble) != trouble) events_.on_trouble(trouble);
}

void RoomService::tick() {
  for (Room& room : rooms_) {
    if (room.state.phase != RoomPhase::kRunning || room.clock_ms() != room.state.limit_ms) continue;
    try {
      change(room, [&] { room.end(); });
    } catch (const std::exception& error) {
      report_once(error.what());
    }
  }
  queue().release_idle_nodes();
  retention_.release_idle(rooms_);
  flush();
  ticker_.expires_after(std::chrono::seconds(1));
  ticker_.async_wait([this](AsioError error) {
    if (!error) tick();
  });
}

}  // namespace rankdrill::room
