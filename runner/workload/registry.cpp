#include "runner/workload/registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/workload/built_in/built_in.h"
#include "runner/workload/command/command.h"
#include "runner/workload/pytorch/pytorch_job.h"

namespace rankdrill {

const std::vector<WorkloadEntry>& all_workloads() {
  static const std::vector<WorkloadEntry> workloads = {
      {"built-in", make_built_in, choose_built_in},
      {"pytorch", make_pytorch_job, choose_pytorch_job, false, {"--python", "--framework"}},
      {"command",
       make_command,
       choose_command,
       true,
       {"--fire-on", "--fire-after", "--hang-after", "--gpu-memory-mib", "--python"}},
  };
  return workloads;
}

const WorkloadEntry& workload_for(const std::string& name, const OwnCommand& command) {
  const bool has_command = !command.words.empty();
  if (name == "auto")
    return *std::ranges::find(all_workloads(), has_command, &WorkloadEntry::takes_command);
  const WorkloadEntry& entry = find_named("workload", name, all_workloads(), &WorkloadEntry::name);
  if (entry.takes_command != has_command)
    throw BadInput(
        fmt::format("the workload '{}' takes {} command", name, has_command ? "no" : "a"));
  return entry;
}

std::shared_ptr<const Workload> make_workload(const WorkloadSpec& spec) {
  return find_named("workload", spec.name, all_workloads(), &WorkloadEntry::name).make(spec);
}

}  // namespace rankdrill
