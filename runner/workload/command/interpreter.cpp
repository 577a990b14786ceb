#include "runner/workload/command/interpreter.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "runner/machine/pytorch_wheels.h"
#include "runner/process/process.h"

namespace rankdrill {
namespace {

// The names that a node leads to the chosen PyTorch, whatever else is on PATH.
bool is_launcher_name(const std::string& program) {
  return program == "torchrun" || program == "python" || program == "python3";
}

std::optional<PyTorch> pytorch_behind(const std::string& program) {
  const auto python = interpreter_of(program);
  return python ? pytorch_of(*python) : std::nullopt;
}

std::optional<PyTorch> chosen_by_the_user(const std::optional<fs::path>& python) {
  return python ? named_pytorch(*python) : pytorch_of_variable();
}

// The user's own if it is built for CUDA, or else the fetched one. With neither, it is any that the
// user has, so that it can be refused by name.
std::optional<PyTorch> best_on_path(const Strings& programs) {
  std::optional<PyTorch> cpu_only;
  for (const std::string& program : programs) {
    auto own = pytorch_behind(program);
    if (own && own->cuda_major > 0) return own;
    if (!cpu_only) cpu_only = own;
  }
  const auto fetched = fetched_pytorch();
  return fetched ? fetched : cpu_only;
}

// Whether the command's first word fixes its interpreter, whichever the node puts first on PATH.
bool keeps_its_interpreter(const std::string& program, const std::optional<PyTorch>& chosen) {
  if (is_launcher_name(program)) return false;
  const bool is_beside_chosen = chosen && program.find('/') == std::string::npos &&
                                find_program(chosen->python.parent_path() / program);
  const auto python = interpreter_of(program);
  return !is_beside_chosen && python && !is_launcher_name(*python);
}

}  // namespace

std::optional<PyTorch> pytorch_for(const std::string& program,
                                   const std::optional<fs::path>& python, bool is_virtual) {
  auto chosen = is_virtual || python ? chosen_by_the_user(python) : std::nullopt;
  if (keeps_its_interpreter(program, chosen)) {
    const auto own = pytorch_behind(program);
    if (python && (!own || !fs::equivalent(own->folder, chosen.value().folder))) {
      throw BadInput(fmt::format("--python: '{}' runs with another interpreter, {}; leave one out",
                                 program, interpreter_of(program).value()));
    }
    return own;
  }
  if (chosen) return chosen;
  if (!is_virtual) return pytorch_behind(program);
  if (is_launcher_name(program) || interpreter_of(program))
    return best_on_path({program, "python3"});
  // A script of any other kind may well use no PyTorch, or activate its own.
  auto likely = best_on_path({"torchrun", "python3"});
  return likely && likely->cuda_major == 0 ? std::nullopt : likely;
}

void check_program(const std::string& program, const PyTorch* first, bool is_virtual) {
  const bool is_bare = program.find('/') == std::string::npos;
  if (is_virtual && (program == "nvidia-smi" || program == "gpu-summary" || program == "gpu-test"))
    return;
  if (first != nullptr && is_bare &&
      (is_launcher_name(program) || find_program(first->python.parent_path() / program)))
    return;
  if (find_program(program)) return;
  if (is_virtual && is_launcher_name(program)) {
    throw CannotRun(fmt::format("the command '{}' was not found, and nor was PyTorch. {}", program,
                                how_to_get_pytorch()));
  }
  throw CannotRun(
      fmt::format("the command '{}' was not found{}", program,
                  is_bare ? " in PATH; activate the environment that has it, or give its path"
                          : ", or cannot be executed"));
}

std::optional<PyTorch> default_pytorch(const std::optional<fs::path>& python) {
  const auto chosen = chosen_by_the_user(python);
  return chosen ? chosen : best_on_path({"torchrun", "python3"});
}

}  // namespace rankdrill
