#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/cli/commands.h"
#include "runner/machine/frameworks.h"
#include "runner/machine/pytorch_wheels.h"

namespace rankdrill {
namespace {

// By its release or by its whole version.
PyTorchWheels pytorch_wheels_named(const std::string& name) {
  const std::vector<PyTorchWheels> all = pinned_pytorch_wheels();
  if (all.empty())
    throw CannotRun("the list of PyTorch's wheels is missing; build or install rankdrill again");
  for (const PyTorchWheels& wheels : all) {
    if (wheels.release == name || wheels.version == name) return wheels;
  }
  throw BadInput(fmt::format(
      "unknown release '{}'; the pinned ones are {}. For another, install it yourself and give "
      "--python",
      name, fmt::join(names_of(all, &PyTorchWheels::release), ", ")));
}

void announce_stage(const std::string& stage) {
  Screen(STDERR_FILENO).line({{stage, Style::kBold}});
}

PyTorch fetch_with_progress(const PyTorchWheels& wheels) {
  Screen(STDERR_FILENO)
      .paragraph({fmt::format("Fetching PyTorch {} for CUDA with pip: {} GB to download, and {} GB "
                              "once it is installed in "
                              "{}. NVIDIA's libraries come under NVIDIA's own licence.",
                              wheels.version, wheels.download_gb, wheels.installed_gb,
                              wheels.folder().string())});
  fetch_pytorch(wheels, announce_stage);
  if (const auto pytorch = pytorch_of(wheels.python())) return *pytorch;
  throw CannotRun(fmt::format("pip has ended, but {} finds no PyTorch", wheels.python().string()));
}

// A newer rankdrill may pin more than the one that fetched this PyTorch did.
void bring_up_to_date(const PyTorchWheels& wheels) {
  const Strings missing = wheels.missing_packages();
  if (missing.empty()) return;
  Screen(STDERR_FILENO)
      .paragraph({fmt::format("Fetching with pip what {} lacks: {}.", wheels.folder().string(),
                              fmt::join(missing, ", "))});
  fetch_missing_packages(wheels, announce_stage);
}

void add_framework(const Framework& framework, const PyTorch& pytorch) {
  const PyTorchWheels extra = pinned_extra(framework.name);
  const bool was_there = extra.missing_packages().empty();
  if (!was_there) {
    Screen(STDERR_FILENO)
        .paragraph({fmt::format("Fetching {} with pip: up to {} GB to download, and {} GB more in "
                                "{}. No model is downloaded.",
                                framework.title, extra.download_gb, extra.installed_gb,
                                extra.folder().string())});
    fetch_missing_packages(extra, announce_stage);
  }
  Screen(STDOUT_FILENO)
      .line({fmt::format("{} is {} there: {}", framework.title, was_there ? "already" : "now",
                         fmt::join(framework.requirements(pytorch), ", "))});
}

}  // namespace

int get_pytorch_command(const Request& request) {
  PyTorchWheels wheels = pytorch_wheels_named(request.release.value_or(std::string(kUsualPyTorch)));
  const std::string& framework = request.platform.framework;
  if (!framework.empty()) {
    const PyTorchWheels extra = pinned_extra(framework);
    if (extra.release != wheels.release) {
      throw BadInput(
          fmt::format("--framework is pinned for PyTorch {} only. For another, install it yourself "
                      "and give --python",
                      extra.release));
    }
    wheels.oldest_python = std::max(wheels.oldest_python, extra.oldest_python);
    wheels.newest_python = std::min(wheels.newest_python, extra.newest_python);
  }
  auto found = wheels.is_fetched() ? pytorch_of(wheels.python()) : std::nullopt;
  const bool was_there = found && found->version.starts_with(wheels.version);
  const PyTorch pytorch = was_there ? *found : fetch_with_progress(wheels);
  bring_up_to_date(wheels);
  Screen screen(STDOUT_FILENO);
  screen.line({fmt::format("PyTorch {} is {} in {}", pytorch.version, was_there ? "already" : "now",
                           wheels.folder().string())});
  build_bridge(pytorch);
  if (!framework.empty()) {
    add_framework(framework_named(framework), pytorch);
    screen.line({{"Try: rankdrill drill --framework " + framework, Style::kDim}});
    return kExitDone;
  }
  const bool is_default = fetched_pytorch().value().folder == pytorch.folder;
  screen.line({{fmt::format("Try: rankdrill run healthy --device virtual{} -- torchrun train.py",
                            is_default ? "" : " --python " + shell_quoted(pytorch.python.string())),
                Style::kDim}});
  return kExitDone;
}

}  // namespace rankdrill
