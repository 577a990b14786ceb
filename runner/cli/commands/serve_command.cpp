#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "runner/catalogue/catalogue.h"
#include "runner/cli/commands.h"
#include "runner/files/folders.h"
#include "runner/machine/resources.h"
#include "runner/process/interrupt.h"

namespace rankdrill {

// Unless it is a terminal, the link is all that goes to standard output.
int serve_command(const Request& request) {
  Screen output(STDOUT_FILENO);
  offer_pytorch(output, request.platform);
  Screen notes(STDERR_FILENO);
  const auto on_ready = [&](const std::string& link, const Platform& platform, bool is_exposed) {
    notes.paragraph(
        {fmt::format(
             "Jobs run with {}. Ctrl-C stops the server, and its rooms resume when it next starts.",
             platform.text()),
         Style::kDim});
    if (is_exposed)
      notes.paragraph(
          {"Other machines can reach this server, and nothing is encrypted. docs/room.md shows how "
           "to add TLS.",
           Style::kWarning});
    notes.paragraph(
        "Open this link in a browser. It holds the instructor's key, so keep it to yourself. "
        "Learners join with a room's join code.");
    output.line({{link, Style::kAccent}});
  };
  const auto on_trouble = [&](const std::string& text) {
    try {
      notes.line({{fmt::format("[{}] {}", timestamp(), text), Style::kWarning}});
    } catch (const std::exception&) {
      return;  // Nobody is reading, which is no reason to close the rooms.
    }
  };
  // A job is given cores for two ranks each, and a cluster's nodes are taken once at a time.
  const int jobs = !request.platform.has_local_nodes()
                       ? 1
                       : std::clamp(2 * usable_cores() / request.layout.world_size(), 1, 8);
  try {
    web::serve({.options = request.server,
                .scenarios = Catalogue(request.scenario_folder, request.layout).all(),
                .layout = request.layout,
                .platform = request.platform,
                .jobs = request.jobs.value_or(jobs),
                .idle_limit = std::chrono::seconds(request.idle_seconds),
                .on_ready = on_ready,
                .on_trouble = on_trouble});
  } catch (const Interrupted& interrupted) {
    if (interrupted.signal == SIGPIPE) throw;
  }
  return kExitDone;
}

}  // namespace rankdrill
