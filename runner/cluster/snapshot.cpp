#include "runner/cluster/snapshot.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "runner/cluster/rank_command.h"

namespace rankdrill {
namespace {

Strings arguments_of(const Diagnostic& diagnostic) {
  Strings arguments = split_words(diagnostic.command);
  for (const fs::path folder : {"/usr/bin", "/usr/sbin", "/bin", "/sbin"}) {
    if (!fs::exists(folder / arguments[0])) continue;
    arguments[0] = folder / arguments[0];
    return arguments;
  }
  throw CannotRun(fmt::format("{} is missing; install it with: sudo apt-get install {}",
                              arguments[0], diagnostic.package));
}

}  // namespace

const std::vector<Diagnostic>& diagnostics() {
  static const std::vector<Diagnostic> all = {
      {"env", "env", "coreutils", "the job's environment"},
      {"sockets", "ss -tanp", "iproute2", "TCP sockets, and who holds them"},
      {"addresses", "ip -brief address", "iproute2", "interfaces and addresses"},
      {"firewall", "nft list ruleset", "nftables", "packet filter rules and their counters"},
      {"files", "ls -l /data /checkpoints", "coreutils", "the data and checkpoint folders"},
      {"processes", "ps -eo pid,stat,rss,time,comm", "procps", "what was running"},
  };
  return all;
}

void check_diagnostic_tools() {
  for (const Diagnostic& diagnostic : diagnostics()) arguments_of(diagnostic);
}

std::vector<Task> snapshot_tasks(const Node& node, Placement placement, const RunPaths& paths) {
  const fs::path folder = paths.evidence() / node.name;
  fs::create_directories(folder);
  std::vector<Task> tasks;
  for (const Diagnostic& diagnostic : diagnostics()) {
    const auto save = [folder, &diagnostic](ExitStatus status, const std::string& output) {
      write_file(folder / fmt::format("{}.txt", diagnostic.name),
                 fmt::format("[{}] $ {}\n{}{}", timestamp(), diagnostic.command, output,
                             status.ok() ? "" : fmt::format("({})\n", status.text())));
    };
    tasks.push_back({{arguments_of(diagnostic), node_environment(node)}, placement, save});
  }
  return tasks;
}

}  // namespace rankdrill
