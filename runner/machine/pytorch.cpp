#include "runner/machine/pytorch.h"

#include "runner/process/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/errors.h"
#include "base/unicode.h"
#include "runner/files/folders.h"
#include "runner/machine/pytorch_wheels.h"
#include "runner/process/command_pool.h"

namespace rankdrill {
namespace {

// The current folder is left out of the search, as it is for a script that lies elsewhere.
constexpr const char* kDescribePyTorch = R"(
import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, os, runpy
folder = os.path.dirname(importlib.util.find_spec("torch").origin)
build = runpy.run_path(folder + "/version.py")
needed = {sys.prefix, sys.base_prefix, os.path.dirname(os.path.realpath(sys.executable)), os.path.dirname(folder)}
outermost = [a for a in sorted(needed) if os.path.isdir(a) and not any(a.startswith(b + "/") for b in needed)]
print("", sys.executable, folder, build["__version__"], build.get("cuda") or 0, ":".join(outermost), sep="\n")
)";

bool is_python(const fs::path& program) {
  return RE2::FullMatch(program.filename().string(), R"(python[\d.]*t?)");
}

std::optional<fs::path> torchrun_of(const fs::path& python) {
  const fs::path torchrun = python.parent_path() / "torchrun";
  const fs::path named = interpreter_of(torchrun).value_or("");
  std::error_code missing;
  const bool is_its_own =
      named.parent_path() == python.parent_path() && fs::equivalent(named, python, missing);
  return is_its_own ? std::optional(torchrun) : std::nullopt;
}

std::string no_pytorch_in(std::string_view source, const fs::path& python) {
  return fmt::format("{}: {} has no PyTorch. Install it there, or name another interpreter", source,
                     python.string());
}

}  // namespace

std::optional<fs::path> PyTorch::nccl() const {
  const fs::path library = folder.parent_path() / "nvidia/nccl/lib/libnccl.so.2";
  return fs::exists(library) ? std::optional(fs::canonical(library)) : std::nullopt;
}

std::string PyTorch::text() const {
  return fmt::format("PyTorch {} of {}", version, python.string());
}

std::optional<PyTorch> pytorch_of(const fs::path& python) {
  const auto program = find_program(python);
  if (!program) return std::nullopt;
  const Output output =
      run_task({{{fs::absolute(*program), "-c", kDescribePyTorch}}}, std::chrono::minutes(1));
  const Strings lines = split_lines(output.text);
  if (!output.status.ok() || lines.size() < 5) return std::nullopt;
  const auto said = lines.end() - 5;  // Any warnings come first.
  return PyTorch{said[0],
                 said[1],
                 said[2],
                 static_cast<int>(to_integer(said[3].substr(0, said[3].find('.'))).value_or(0)),
                 torchrun_of(said[0]),
                 split_at(said[4], ':')};
}

PyTorch named_pytorch(const fs::path& python) {
  if (!find_program(python))
    throw BadInput(fmt::format("--python: there is no program {}", python.string()));
  if (const auto pytorch = pytorch_of(python)) return *pytorch;
  throw CannotRun(no_pytorch_in("--python", python));
}

std::optional<PyTorch> pytorch_of_variable() {
  const std::string python = own_environment()["RANKDRILL_PYTHON"];
  if (python.empty()) return std::nullopt;
  if (!find_program(python)) throw CannotRun("RANKDRILL_PYTHON: there is no program " + python);
  if (auto pytorch = pytorch_of(python)) return pytorch;
  throw CannotRun(no_pytorch_in("RANKDRILL_PYTHON", python));
}

std::optional<PyTorch> fetched_pytorch() {
  for (const PyTorchWheels& wheels : pinned_pytorch_wheels()) {
    if (auto pytorch = wheels.is_fetched() ? pytorch_of(wheels.python()) : std::nullopt)
      return pytorch;
  }
  return std::nullopt;
}

bool has_been_given_pytorch() {
  return !own_environment()["RANKDRILL_PYTHON"].empty() ||
         std::ranges::any_of(pinned_pytorch_wheels(), &PyTorchWheels::is_fetched);
}

std::optional<std::string> interpreter_of(const std::string& program) {
  if (is_python(program)) return program;
  const auto file = find_program(program);
  if (!file || access(file->c_str(), R_OK) != 0) return std::nullopt;
  // pip writes the second form where the path is too long for the first, or has a space.
  static const RE2 first_lines(
      R"re(\A#!(?:/bin/sh\n'''exec' ["']?([^\n]+?)["']? "\$0"| *(?:/usr/bin/env +)?(\S+)))re",
      RE2::Latin1);
  std::string relayed;
  std::string direct;
  RE2::PartialMatch(read_some(open_file(*file, O_RDONLY).get()), first_lines, &relayed, &direct);
  const std::string named = relayed + direct;
  return is_python(named) ? std::optional(named) : std::nullopt;
}

void check_can_load(const PyTorch& pytorch, const fs::path& nccl) {
  Environment environment = own_environment();
  environment["LD_PRELOAD"] = nccl;
  const Output output =
      run_task({{{"/usr/bin/ldd", "-r", pytorch.folder / "lib/libtorch_cuda.so"}, environment}},
               std::chrono::minutes(1));
  if (std::string name; RE2::PartialMatch(output.text, R"(undefined symbol: (nccl\w+))", &name)) {
    throw CannotRun(
        fmt::format("--nccl: {} is too old for PyTorch {}, which calls {}. Name a newer NCCL, or "
                    "an older PyTorch with --python",
                    nccl.string(), pytorch.version, name));
  }
}

fs::path bridge_cache() {
  const std::string chosen = own_environment()["VIRTUAL_GPU_CACHE"];
  return chosen.empty() ? data_home() / "bridges" : fs::absolute(chosen);
}

void build_bridge(const PyTorch& pytorch) {
  if (pytorch.cuda_major == 0) {
    throw CannotRun(
        fmt::format("{} is a CPU-only build, and the virtual GPU needs one for CUDA. {}",
                    pytorch.text(), how_to_get_pytorch()));
  }
  Environment environment = own_environment();
  environment["VIRTUAL_GPU_CACHE"] = bridge_cache();
  Output output;
  const Task task{
      .command = {{libexec_folder() / kDriverFolder / "build-bridge", pytorch.folder}, environment},
      .on_exit = [&](ExitStatus status, const std::string& text) {
        output = {status, text};
      }};

  asio::io_context io;
  asio::steady_timer is_slow(io, std::chrono::seconds(2));
  is_slow.async_wait([&](AsioError error) {
    if (!error)
      fmt::print(stderr, "Compiling the virtual GPU's operators for PyTorch {}, once.\n",
                 printable(pytorch.version));
  });
  const CommandPool pool(io, {task}, {.at_once = 1, .each = std::chrono::minutes(30)},
                         [&] { io.stop(); });
  run_loop(io);
  if (output.status.ok()) return;
  throw CannotRun(trim(output.text).empty()
                      ? "compiling the virtual GPU's operators ended in " + output.status.text()
                      : std::string(trim(output.text)));
}

}  // namespace rankdrill
