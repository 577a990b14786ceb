// All that a browser can have done to a job: a fixed list of commands that read or test its nodes,
// and a few settings. No text of the learner's reaches a shell; a node or a port is looked up or
// parsed, and printed afresh.
#pragma once

#include "runner/cluster/cluster.h"
#include "runner/room/state.h"
#include "runner/run/run.h"

namespace rankdrill::room {

struct Tool {
  std::string name, shows;
  // With "{peer}", "{root}" and "{port}" to fill in. Empty if it is only saved.
  std::string command;
  std::string saved;  // The name of the sources that hold its saved output, if any.
  bool takes_target = false, takes_port = false;
  bool needs_communicator = false;
  bool needs_server = false;  // The same program must be waiting on the target.
};

std::vector<Tool> tools_on(const Platform& platform, const World& world);

struct ToolCall {
  std::string tool, node;
  std::optional<std::string> target;
  std::optional<int> port;

  // Throws BadInput unless it is a call of one of the tools on the world's own nodes.
  Tool check(const Platform& platform, const World& world) const;
  // "dial node1 node0 29500".
  std::string text() const;
  // The line of shell, for the nodes as they were really built.
  // A tool that needs a server gets a port for it by `number`, which differs from call to call.
  std::string script(const RunResult& result, int number = 0) const;
  const Node& peer(const World& world) const;
  // For such a tool's target: starts the server, and ends when the tool can be run.
  std::string server_script(const World& world, int number) const;
};

struct RerunSetting {
  std::string name, value;
  Strings choices;  // None for a number.
};

std::vector<RerunSetting> rerun_settings_of(const Plan& plan);
// Throws BadInput unless each is on offer, and the job can run with them all.
void check_rerun_settings(const Plan& plan, const SettingValues& settings);
// "micro_batch=2 precision=bf16".
std::string settings_text(const SettingValues& settings);

Changes changes_of(const Plan& plan, const RoomRun& run);

}  // namespace rankdrill::room
