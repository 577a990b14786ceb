// The diagnostic commands whose output is saved under evidence/ while the job is still up.
#pragma once

#include <string_view>
#include <vector>

#include "runner/cluster/command_pool.h"
#include "runner/cluster/run_paths.h"

namespace rankdrill {

struct Diagnostic {
  std::string_view name;  // Of its file, and of the drill's command that shows it.
  std::string_view command;
  std::string_view package;
  std::string_view shows;
};

const std::vector<Diagnostic>& diagnostics();

// Throws CannotRun, with the command to install it, if one of the tools is missing.
void check_diagnostic_tools();

// One task for each diagnostic. Each writes evidence/NODE/NAME.txt.
std::vector<Task> snapshot_tasks(const Node& node, Placement placement, const RunPaths& paths);

}  // namespace rankdrill
