// Every rank downloads the base model when it starts, from a hub that limits downloads. The hub is
// a small server on the first node, and its refusals are real HTTP responses.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string remote_download(World& world, const Arguments& arguments) {
  constexpr int kHubPort = 8480;  // As in remote_download.patch.
  const int limit = arguments.integer("hourly_limit", 1, Layout::kMostRanks);
  if (limit >= world.layout.world_size()) {
    throw BadArgument("hourly_limit",
                      fmt::format("a limit of {} refuses none of the job's {}; run more ranks on "
                                  "each node",
                                  limit, counted(world.layout.world_size(), "rank")));
  }
  const int retries = arguments.integer("retries", 0, 1000);
  Node& host = world.nodes.front();
  host.foreign_processes.push_back({"model-hub", ForeignProcess::kModelHub, kHubPort, limit});
  world.settings.pretrained = true;
  world.patches.push_back({0, {.name = "remote-download", .amount = retries}});
  return fmt::format(
      "All {} ranks were made to download the base model, from a hub on {} that allows {} an hour.",
      world.layout.world_size(), host.name, counted(limit, "download"));
}

}  // namespace rankdrill::faults
