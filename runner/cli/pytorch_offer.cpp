// The question that a terminal asks once, on a machine that has no PyTorch.
#include <fmt/format.h>

#include "base/errors.h"
#include "runner/cli/commands.h"
#include "runner/files/folders.h"
#include "runner/machine/pip.h"
#include "runner/machine/pytorch_wheels.h"
#include "runner/screen/prompt.h"
#include "runner/workload/command/interpreter.h"

namespace rankdrill {
namespace {

// An interpreter that the user has named is theirs to mend.
bool lacks_pytorch(const PlatformRequest& request) {
  if (request.python || !own_environment()["RANKDRILL_PYTHON"].empty()) return false;
  const std::optional<PyTorch> found = default_pytorch(std::nullopt);
  return !found || found->cuda_major == 0;
}

}  // namespace

void offer_pytorch(Screen& screen, const PlatformRequest& request) {
  const fs::path mark = data_home() / "pytorch-offered";
  Prompt prompt(screen);
  if (!prompt.is_interactive() || !request.leaves_workload_open() || fs::exists(mark) ||
      !lacks_pytorch(request))
    return;
  const std::vector<PyTorchWheels> pinned = pinned_pytorch_wheels();
  if (pinned.empty()) return;
  screen.paragraph(fmt::format(
      "Drills can run on real PyTorch, with its own tracebacks and tools. PyTorch {} is {} GB to "
      "download, and takes {} GB on disk. Without it, they use the small built-in job.",
      pinned.front().release, pinned.front().download_gb, pinned.front().installed_gb));
  const auto answer =
      prompt.read("Download it now? [y/N]", [](std::string_view) { return Strings{}; });
  fs::create_directories(data_home());
  write_file(mark, "");
  if (!lowercase(trim(answer.value_or(""))).starts_with('y')) {
    return screen.paragraph(fmt::format(
        "You will not be asked again. '{} get-pytorch' downloads it at any time.", name_to_type()));
  }
  try {
    get_pytorch_command({});
  } catch (const CannotRun& error) {
    screen.paragraph({error.what(), Style::kWarning});
  }
}

}  // namespace rankdrill
