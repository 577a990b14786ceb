#include "runner/terminal/node_commands.h"

#include <fmt/format.h>

#include "runner/screen/terminal_relay.h"

namespace rankdrill {

void run_on(Screen& screen, LiveCluster& cluster, const Node& node, const std::string& script,
            int seconds) {
  constexpr int kTimedOut = 124;
  constexpr std::size_t kMostLines = 500;
  // SIGINT first, so that a ping sums itself up.
  const Output output = cluster.execute(
      node, fmt::format("cd; exec timeout -s INT -k 1 {} sh -c {}", seconds, shell_quoted(script)));
  const Strings lines = split_lines(output.text);
  for (std::size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) screen.line({lines[i]});

  const auto remark = [&](const std::string& text) { screen.line({{text, Style::kDim}}); };
  if (lines.size() > kMostLines) remark(fmt::format("(cut at {} lines)", kMostLines));
  if (output.status.code == kTimedOut || output.status.signal != 0) {
    remark(fmt::format("(stopped after {} s)", seconds));
  } else if (!output.status.ok()) {
    remark(fmt::format("({})", output.status.text()));
  }
}

void open_shell(Screen& screen, LiveCluster& cluster, const Node& node, Milliseconds idle_limit) {
  Task shell = cluster.task(node, "cd; export PS1='\\h:\\w# '; exec bash --norc");
  if (const char* type = std::getenv("TERM")) (*shell.command.environment)["TERM"] = type;
  screen.paragraph(
      {fmt::format(
           "{} Type 'exit' to return to the drill, where 'rerun' starts the job again with your "
           "changes.",
           node.name == kLoginNode
               ? "The job's script, job.sbatch, and its output are in the home folder, which every "
                 "node has as /shared."
               : "The job's files are in the home folder: job.env, job.conf and launch.sh."),
       Style::kDim});
  cluster.expire_after(idle_limit);
  relay_terminal(shell.command, shell.placement, [&] { cluster.expire_after(idle_limit); });
  cluster.expire_after(std::nullopt);
}

}  // namespace rankdrill
