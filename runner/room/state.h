// All that is kept of a room, as plain data. state_json.h gives the name under which each member is
// stored. Times are on the room's clock, which stops while the room is paused.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "faults/world.h"
#include "runner/attempt/attempt.h"
#include "runner/catalogue/plan.h"

namespace rankdrill::room {

// A scenario or a recording that the instructor picked. Its text is kept, since its file may
// change.
struct DrillPick {
  std::string scenario, source;
  Seed seed = 0;
  int variants = 1;
  std::vector<int> offsets;  // From the seed, of the variants that can run here.
  // For a recording, the run folder that holds a copy of its logs. `source` is then its answer.
  std::string recording;
  std::size_t lines = 0;
  // The job that it runs on, and what its plans must know of the PyTorch that the server had.
  std::string workload = "built-in", framework;
  int cuda_major = WorkloadProfile::kOldestCudaMajor;

  bool is_recording() const { return !recording.empty(); }
  // The nth seed from `seed` that can run here.
  Seed nth_seed(int n) const {
    if (is_recording()) return seed;
    return seed + n / std::ssize(offsets) * variants + offsets[n % offsets.size()];
  }
  bool operator==(const DrillPick&) const = default;
};

// One broken job. The teams that have its seed share it.
struct SharedIncident {
  int pick = 0;
  Seed seed = 0;
  bool second_stage = false;  // Of a compound.
  int first_run = 0;

  bool operator==(const SharedIncident&) const = default;
};

// A spoiled run did not run, or did not fail as planned, and is never graded.
enum class RunState { kPending, kDone, kSpoiled };
using SettingValues = std::map<std::string, std::string>;

struct RoomRun {
  int incident = 0;
  std::string fix;  // Its id. A first run has neither this nor settings.
  SettingValues settings;
  RunState state = RunState::kPending;
  int tries = 0;
  std::string folder;      // Its name under the runs, once it is done.
  std::string problem;     // Why it is spoiled, in words that a learner may read.
  bool abandoned = false;  // It is spoiled only because nobody waited for it.
  std::int64_t done_ms = 0;
  std::size_t lines = 0;
  bool worked = false;     // Its fix got the job past the fault,
  bool uncovered = false;  // and the job then failed from the second fault of a compound.

  bool is_first() const { return fix.empty() && settings.empty(); }
  bool operator==(const RoomRun&) const = default;
};

enum class RoomPhase { kLobby, kRunning, kPaused, kRevealed, kEnded };

struct RoomState {
  std::string id, title, code;
  std::int64_t opened_at = 0;  // Since 1970.
  bool solo = false, exam = false, own_seeds = false, own_hints = true;
  bool locked = false;      // No new team can be made.
  bool teams_open = false;  // In spite of that, a team's code admits a new member.
  Difficulty level = Difficulty::kEasy;
  int nodes = 2, gpus_per_node = 2;
  std::optional<Fabric> fabric;        // If the server was given one.
  std::optional<Scheduler> scheduler;  // Likewise.
  std::optional<std::int64_t> limit_ms;

  int rounds = 0;
  std::vector<DrillPick>
      picks;  // One for each round, and then the second faults that the instructor added.
  std::vector<SharedIncident> incidents;
  std::vector<RoomRun> runs;

  RoomPhase phase = RoomPhase::kLobby;
  std::int64_t clock_ms = 0;  // When the clock was last started or stopped.
  int round = 0;
  std::int64_t round_began_ms = 0;
  int hints_released = 0;
  // The pick that the instructor added to this round as a second fault. The round's own pick
  // stands for its second stage.
  std::optional<int> second_fault;

  Layout layout() const { return {nodes, gpus_per_node, 0, fabric, scheduler}; }
  AttemptRules rules() const { return {.exam = exam, .hints_on_request = own_hints}; }
  bool operator==(const RoomState&) const = default;
};

// Something that a member opened or ran, such as "logs rank 2".
struct Activity {
  std::string by, what;
  std::int64_t at_ms = 0;

  bool operator==(const Activity&) const = default;
};

// A diagnostic that a member ran on a live node.
struct NodeCommand {
  std::string text, by;
  bool done = false;

  bool operator==(const NodeCommand&) const = default;
};

// How a team came by an incident: with its round, through its own fix, or from the instructor.
enum class IncidentOrigin { kFirst, kUncovered, kAddedByInstructor };

// One team's attempt at one incident, with what only a room keeps about it.
struct TeamAttempt : AttemptState {
  int incident = 0, round = 0;
  IncidentOrigin part = IncidentOrigin::kFirst;
  // Those who worked on it, or had a seat when it was diagnosed or left undiagnosed. Results and
  // the record go by these, since the team's members can change.
  Strings players;
  std::vector<int> runs;  // The first run, and then those that the team asked for.
  std::vector<Activity> activity;
  int activity_count = 0;  // In all, since only so much activity is kept.
  std::vector<NodeCommand> commands;

  bool operator==(const TeamAttempt&) const = default;
};

struct Member {
  std::string name, token;
  bool awaited = false;  // The instructor has freed the seat, for its owner to take back.
  int rejoined = 0;      // How often it has been taken back.

  bool operator==(const Member&) const = default;
};

struct Team {
  int number = 0;
  std::string name, code;
  std::vector<Member> members;  // None, once they have all been removed.
  Strings roll;                 // All who have ever been members, in the order of joining.
  int round = 0;                // In an exam, one past the last when it is handed in.
  std::vector<TeamAttempt> work;

  bool operator==(const Team&) const = default;
};

}  // namespace rankdrill::room
