#include "runner/room/rules/room.h"

#include <algorithm>

#include "runner/catalogue/adaptation.h"
#include "runner/catalogue/recorded_plan.h"
#include "runner/room/rules/players.h"
#include "runner/run/run_folder.h"
#include "runner/workload/registry.h"

namespace rankdrill::room {
namespace {

// A room outlives its run folders, and then speaks in the scenario's own words.
AddressMap address_map_json(const RoomRun& run) {
  try {
    return read_address_map({folder_of(run)});
  } catch (const std::exception&) {
    return {};
  }
}

// A recording's first run has already happened.
RoomRun first_run_of(int incident, const DrillPick& pick, std::int64_t now_ms) {
  if (!pick.is_recording()) return {.incident = incident};
  if (!fs::exists(RunPaths{runs_folder() / pick.recording}.logs())) {
    return {.incident = incident,
            .state = RunState::kSpoiled,
            .problem =
                "This room's copy of the recording has been pruned. Play it again from the "
                "home page."};
  }
  return {.incident = incident,
          .state = RunState::kDone,
          .folder = pick.recording,
          .done_ms = now_ms,
          .lines = pick.lines};
}

FixResult fix_result_of(const RoomRun& run) {
  if (run.uncovered) return FixResult::kUncoversNextFault;
  return run.worked ? FixResult::kJobCompletes : FixResult::kStillFails;
}

// Whoever is there when the team leaves an incident undiagnosed has missed it.
void close_work(Team& team) {
  for (TeamAttempt& work : team.work) {
    if (work.round == team.round && !work.answer && !work.revealed)
      add_members_as_players(team, work);
  }
}

}  // namespace

Room::Room(RoomState state, std::deque<Team> teams)
    : state(std::move(state)), teams(std::move(teams)) {}

std::int64_t Room::clock_ms() const {
  if (state.phase != RoomPhase::kRunning) return state.clock_ms;
  const auto now = state.clock_ms +
                   std::chrono::duration_cast<Milliseconds>(Clock::now() - clock_started).count();
  return std::min(now, state.limit_ms.value_or(now));
}

int Room::people() const {
  std::size_t count = 0;
  for (const Team& team : teams) count += team.members.size();
  return static_cast<int>(count);
}

void Room::set_phase(RoomPhase phase) {
  state.clock_ms = clock_ms();
  clock_started = Clock::now();
  state.phase = phase;
}

void Room::catch_up(Team& team) {
  const bool is_in_play = state.phase == RoomPhase::kRunning || state.phase == RoomPhase::kPaused;
  if (is_in_play && team.round < state.rounds) begin_round(team);
}

void Room::start() {
  if (state.phase == RoomPhase::kRunning) return;
  const bool is_first = state.phase == RoomPhase::kLobby;
  only_if(is_first || state.phase == RoomPhase::kPaused, "this round is over");
  only_if(people() > 0, "nobody has joined yet");
  set_phase(RoomPhase::kRunning);
  if (!is_first) return;
  // A new team could buy the hints and try the fixes for another. A late member shares the cost.
  if (!std::exchange(state.locked, true)) state.teams_open = !state.exam;
  for (Team& team : teams) {
    if (!team.members.empty()) begin_round(team);
  }
}

void Room::pause() {
  require_a_round_in_play();
  set_phase(RoomPhase::kPaused);
}

void Room::require_a_round_in_play() const {
  only_if(state.phase == RoomPhase::kRunning || state.phase == RoomPhase::kPaused,
          "no round is in play");
}

void Room::release_hint(int number) {
  require_a_round_in_play();
  only_if(state.rules().has_hints(), "an exam has no hints");
  only_if(number <= state.hints_released && number < Lessons::kHints, "that is not the next hint");
  state.hints_released = std::max(state.hints_released, number + 1);
  for (Team& team : teams) {
    for (TeamAttempt& work : team.work) {
      if (!work.revealed)
        update_attempt(work, [&](Attempt& each) { each.release_hints(state.hints_released); });
    }
  }
}

void Room::add_second_fault(std::optional<DrillPick> pick) {
  require_a_round_in_play();
  only_if(!state.exam, "an exam has one fault in each drill");
  only_if(!state.second_fault, "this round already has its second fault");
  state.second_fault = pick ? static_cast<int>(state.picks.size()) : state.round;
  if (pick) state.picks.push_back(std::move(*pick));
  state.hints_released = 0;
  for (Team& team : teams) {
    if (!team.members.empty()) give_second_fault(team);
  }
}

void Room::reveal() {
  if (state.phase == RoomPhase::kRevealed) return;
  require_a_round_in_play();
  only_if(!state.exam, "an exam's answers are revealed only when it ends");
  set_phase(RoomPhase::kRevealed);
  reveal_attempts();
}

void Room::next_round(int round) {
  only_if(state.phase == RoomPhase::kRevealed && round == state.round,
          "that round is not the one just revealed");
  if (state.round + 1 == state.rounds) return end();
  ++state.round;
  state.round_began_ms = state.clock_ms;
  state.hints_released = 0;
  state.second_fault.reset();
  forget_plans();
  set_phase(RoomPhase::kRunning);
  for (Team& team : teams) {
    team.round = state.round;
    if (!team.members.empty()) begin_round(team);
  }
}

void Room::insert_round(int round, DrillPick pick) {
  only_if(state.phase == RoomPhase::kRevealed && round == state.round,
          "that round is not the one just revealed");
  only_if(state.rounds < kMostRounds, "this room already has the maximum number of rounds");
  state.picks.insert(state.picks.begin() + round + 1, std::move(pick));
  for (SharedIncident& each : state.incidents) {
    if (each.pick > round) ++each.pick;
  }
  ++state.rounds;
  next_round(round);
}

void Room::move_on(Team& team, int round) {
  only_if(state.phase == RoomPhase::kRunning, "the clock is not running");
  only_if(round == team.round && round < state.rounds, "your team has already left that drill");
  close_work(team);
  if (++team.round < state.rounds) return begin_round(team);
  const auto is_done = [&](const Team& each) {
    return each.members.empty() || each.round == state.rounds;
  };
  if (std::ranges::all_of(teams, is_done)) end();
}

void Room::end() {
  set_phase(RoomPhase::kEnded);
  reveal_attempts();
}

void Room::reveal_attempts() {
  for (Team& team : teams) {
    close_work(team);
    for (TeamAttempt& work : team.work) {
      if (work.revealed) continue;
      try {
        update_attempt(work, &Attempt::reveal);
      } catch (const CannotRun&) {
        // The stored drill cannot be read. If it never ran, that must not keep the room from
        // ending.
        if (work.answer || first_run(work).state == RunState::kDone) throw;
        work.revealed = true;
      }
    }
  }
}

Attempt Room::attempt(const TeamAttempt& work) const {
  Attempt attempt(*plan(work.incident), state.rules(), work);
  for (const int number : work.runs) {
    const RoomRun& run = state.runs[number];
    if (run.state != RunState::kDone) continue;
    if (run.is_first()) attempt.note_job_ran(run.done_ms);
    if (!run.fix.empty()) attempt.note_fix_result(fix_result_of(run));
  }
  return attempt;
}

void Room::update_attempt(TeamAttempt& work, const std::function<void(Attempt&)>& action) const {
  Attempt changed = attempt(work);
  action(changed);
  static_cast<AttemptState&>(work) = changed.state();
}

std::vector<int> Room::complete_run(int number, const std::string& folder, std::size_t lines,
                                    FixResult fix_result) {
  RoomRun& run = state.runs.at(number);
  run.state = RunState::kDone;
  run.folder = folder;
  run.done_ms = clock_ms();
  run.lines = lines;
  run.uncovered = fix_result == FixResult::kUncoversNextFault;
  run.worked = run.uncovered || fix_result == FixResult::kJobCompletes;
  if (run.is_first()) plans_.erase(run.incident);  // It can now be put in the words of its run.
  if (!run.uncovered) return {};

  std::vector<int> alerted;
  for (Team& team : teams) {
    const auto work = std::ranges::find_if(team.work, [&](const TeamAttempt& each) {
      return std::ranges::count(each.runs, number) > 0;
    });
    if (work == team.work.end() || !attempt(*work).has_uncovered_next_fault()) continue;
    give(team, {incident(*work).pick, incident(*work).seed, true}, IncidentOrigin::kUncovered);
    alerted.push_back(team.number);
  }
  return alerted;
}

void Room::fail_run(int number) {
  RoomRun& run = state.runs.at(number);
  run.state = RunState::kSpoiled;
  run.problem = "The job could not run, or took too long. The server's terminal says why.";
}

void Room::reject_run(int number) {
  constexpr int kMostTries = 3;
  RoomRun& run = state.runs.at(number);
  if (++run.tries < kMostTries) return;
  run.state = RunState::kSpoiled;
  run.problem =
      "The job did not go as this drill planned, so there is nothing fair to grade. A very busy "
      "machine can cause that.";
}

void Room::begin_round(Team& team) {
  give(team, {team.round, seed_for(team, team.round)}, IncidentOrigin::kFirst);
  if (state.second_fault) give_second_fault(team);
}

void Room::give_second_fault(Team& team) {
  const int pick = *state.second_fault;
  give(team, {pick, seed_for(team, pick), pick == state.round}, IncidentOrigin::kAddedByInstructor);
}

void Room::give(Team& team, SharedIncident incident, IncidentOrigin part) {
  const auto is_it = [&](const SharedIncident& each) {
    return std::tie(each.pick, each.seed, each.second_stage) ==
           std::tie(incident.pick, incident.seed, incident.second_stage);
  };
  const auto number =
      static_cast<int>(std::ranges::find_if(state.incidents, is_it) - state.incidents.begin());
  if (number == std::ssize(state.incidents)) {
    incident.first_run = add_run(first_run_of(number, state.picks.at(incident.pick), clock_ms()));
    state.incidents.push_back(incident);
  }
  if (std::ranges::count(team.work, number, &TeamAttempt::incident) > 0) return;
  RoomRun& run = state.runs[state.incidents[number].first_run];
  if (run.state == RunState::kSpoiled)
    run = first_run_of(number, state.picks.at(incident.pick), clock_ms());
  TeamAttempt& work = team.work.emplace_back();
  work.incident = number;
  work.round = team.round;
  work.part = part;
  work.runs = {state.incidents[number].first_run};
  // A team that joins late is timed from the start of the round, like the others.
  work.began_ms = part == IncidentOrigin::kFirst && !state.exam ? state.round_began_ms : clock_ms();
  work.hints_seen = state.hints_released;
}

Seed Room::seed_for(const Team& team, int pick) const {
  return state.picks.at(pick).nth_seed(state.own_seeds ? team.number : 0);
}

void Room::replace_pruned_runs() {
  for (const Team& team : teams) {
    for (const TeamAttempt& work : team.work) {
      RoomRun& run = state.runs[work.runs.front()];
      const DrillPick& pick = state.picks.at(incident(work).pick);
      const RunPaths paths{folder_of(run)};
      if (work.revealed || run.state != RunState::kDone ||
          fs::exists(pick.is_recording() ? paths.logs() : paths.summary()))
        continue;
      run = first_run_of(work.incident, pick, clock_ms());
    }
  }
}

int Room::add_run(RoomRun run) {
  state.runs.push_back(std::move(run));
  return static_cast<int>(state.runs.size()) - 1;
}

bool Room::is_shown(const Team& team, const TeamAttempt& work) const {
  return work.round == team.round || state.phase == RoomPhase::kEnded;
}

fs::path folder_of(const RoomRun& run) { return runs_folder() / run.folder; }

const Scenario& Room::scenario(int pick) const {
  return scenarios_
      .try_emplace(pick, state.picks.at(pick).source, "a stored drill", state.layout(),
                   Scenario::kNoVariant)
      .first->second;
}

Plan Room::whole_plan(int pick, Seed seed) const {
  const DrillPick& chosen = state.picks.at(pick);
  try {
    if (chosen.is_recording())
      return read_recorded_plan(chosen.source, "a stored recording", state.level);
    WorkloadProfile profile =
        make_workload({.name = chosen.workload, .framework = chosen.framework})->profile();
    profile.cuda_major = chosen.cuda_major;
    return scenario(pick).plan(seed, state.layout(), state.level, profile);
  } catch (const BadInput& error) {
    throw CannotRun(error.what());  // The caller did nothing wrong, and must not see its text.
  }
}

std::shared_ptr<const Plan> Room::plan(int incident) const {
  if (const auto kept = plans_.find(incident); kept != plans_.end()) return kept->second;
  const SharedIncident& wanted = state.incidents.at(incident);
  auto plan = std::make_shared<Plan>(whole_plan(wanted.pick, wanted.seed));
  if (wanted.second_stage) plan = std::shared_ptr(plan->next);
  if (!plan) throw CannotRun("a stored drill lacks its second stage");
  const RoomRun& run = state.runs.at(wanted.first_run);
  if (run.state == RunState::kDone && !plan->recorded)
    translate_addresses(address_map_json(run), *plan);
  return plans_[incident] = plan;
}

void Room::forget_plans() const {
  plans_.clear();
  scenarios_.clear();
}

}  // namespace rankdrill::room
