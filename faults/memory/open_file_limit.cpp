// A node starts jobs with a low limit on open files, or a loader opens files and never closes them.
// The limit and the descriptors are real; nothing is staged.
#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <memory>

#include "faults/mechanism.h"
#include "sim/node_paths.h"

namespace rankdrill::faults {

std::string open_file_limit(World& world, const Arguments& arguments) {
  Node& node = arguments.node(world);
  node.open_file_limit = arguments.integer("limit", 12, 1024);
  // A small job over Gloo gets by on a dozen.
  if (!world.job_offers(Capability::kSettings)) node.open_file_limit = 8;
  const int leaked = arguments.integer("leaked_per_step", 0, 1024);
  std::string description =
      fmt::format("The limit on open files on {} was set to {}.", node.name, *node.open_file_limit);
  if (leaked == 0) return description;
  world.patches.push_back({node.first_rank, {.name = "open-file-limit", .amount = leaked}});
  if (world.job_offers(Capability::kPyTorch)) {
    return fmt::format("{} Rank {} was given the callback SpotCheck, which leaves {} open a step.",
                       description, node.first_rank, leaked);
  }
  return fmt::format("{} The loader of rank {} was made to leave {} open at every step.",
                     description, node.first_rank, leaked);
}

Hook open_file_limit_hook(const HookRequest& request) {
  const auto handles = std::make_shared<std::vector<Descriptor>>();
  return [handles, count = request.amount](const HookPoint& point) {
    if (point.kind != HookPoint::kStepBegins) return;
    const fs::path index = fs::path(node_path::here(node_path::kData)) / kDatasetIndex;
    // It also opens a few that it does close. With none at all to spare, NCCL would spin on accept.
    std::array<Descriptor, 8> passing;
    for (Descriptor& each : passing) each = open_file(index, O_RDONLY);
    for (int i = 0; i < count; ++i) handles->push_back(open_file(index, O_RDONLY));
  };
}

}  // namespace rankdrill::faults
