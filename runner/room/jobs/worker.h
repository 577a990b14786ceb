// A job blocks whoever runs it, so each has a process of its own: rankdrill, started again with
// kWorkerFlag. It reads a JobRequest from descriptor 3, so that no command line names the drill,
// and talks on its standard streams in lines of JSON:
//
//   it sends   {ranks}              as the job runs
//              {result}              when the run folder is complete
//              {call, output}       when a command has ended
//   it takes   {call, command}      after a result that says the nodes are live
#pragma once

#include "runner/launcher/job_state.h"
#include "runner/platform/platform_json.h"
#include "runner/room/jobs/tools.h"
#include "runner/room/jobs/worker_main.h"
#include "runner/room/storage/state_json.h"

namespace rankdrill::room {

inline constexpr int kRequestDescriptor = 3;

struct JobRequest {
  std::string source;
  SharedIncident incident;
  RoomRun run;
  int nodes = 0, gpus_per_node = 0;
  std::optional<Fabric> fabric;
  std::optional<Scheduler> scheduler;
  Difficulty level = Difficulty::kEasy;
  Platform platform;
  std::string folder;
  bool hands_over_answer = false;  // In its result, and not in answer.json.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobRequest, source, incident, run, nodes, gpus_per_node, fabric,
                                   scheduler, level, platform, folder, hands_over_answer)

struct JobResult {
  bool ran = false;  // There is a run folder.
  std::size_t lines = 0;
  bool reproduced = false;  // A first run failed as planned.
  FixResult fix_result = FixResult::kStillFails;
  bool live = false;   // Its nodes are still up.
  std::string detail;  // Why it did not run. It can give the answer away.
  std::string answer;  // If the request asked for it.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobResult, ran, lines, reproduced, fix_result, live, detail,
                                   answer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ToolCall, tool, node, target, port)

// As the page shows them, while the job runs or when it is over.
Json ranks_json(const World& world, const JobState& state, bool is_over);

}  // namespace rankdrill::room
