// Makes a change to the PyTorch job's script that an engineer would try, and keeps the rest of the
// code. Each edit is the .patch file of its name in this folder.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/spelling.h"
#include "faults/mechanism.h"

namespace rankdrill::faults {

void edit_script(World& world, const Arguments& arguments) {
  struct Edit {
    std::string name;
    std::string fault;  // Whose code it is written for.
  };
  static const std::vector<Edit> edits = {{"broadcast-weights", "replica-drift"},
                                          {"collect-together", "gc-pauses"},
                                          {"download-once", "remote-download"},
                                          {"empty-cache", "gpu-fragmentation"},
                                          {"static-graph", "unused-parameters"}};
  const Edit& edit = edits[arguments.choice("edit", names_of(edits, &Edit::name))];
  const auto has_patch = [&](const std::string& name) {
    return std::ranges::any_of(world.patches,
                               [&](const Patch& each) { return each.hook.name.starts_with(name); });
  };
  if (!has_patch(edit.fault)) {
    throw BadArgument("edit", fmt::format("'{}' edits code that only the fault '{}' adds",
                                          edit.name, edit.fault));
  }
  if (!has_patch(edit.name)) world.patches.push_back({0, {.name = edit.name}});
}

}  // namespace rankdrill::faults
