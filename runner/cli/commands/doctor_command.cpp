// Each check does the real thing, in small, and reports what happened.
#include <fmt/format.h>
#include <unistd.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/unicode.h"
#include "runner/catalogue/catalogue.h"
#include "runner/cli/commands.h"
#include "runner/cluster/scheduler/own_slurm.h"
#include "runner/files/folders.h"
#include "runner/hardware/virtual_fabric.h"
#include "runner/hardware/virtual_gpus.h"
#include "runner/machine/gpus.h"
#include "runner/machine/pytorch_wheels.h"
#include "runner/run/run_folder.h"
#include "runner/screen/screen.h"
#include "runner/workload/command/interpreter.h"
#include "runner/workload/pytorch/node_install.h"

namespace rankdrill {
namespace {

struct Check {
  std::string name;
  bool required;
  bool ok = true;
  std::string detail;
};

Check run_check(std::string name, bool required, const std::function<std::string()>& action) {
  try {
    std::string detail = action();
    return {std::move(name), required, true, std::move(detail)};
  } catch (const CannotRun& error) {
    return {std::move(name), required, false, error.what()};
  }
}

PyTorch pytorch_to_check(const Request& request) {
  if (const auto pytorch = default_pytorch(request.platform.python)) return *pytorch;
  throw CannotRun("none was found, so drills use the built-in job. " + how_to_get_pytorch());
}

std::string check_pytorch(const Request& request) {
  const PyTorch pytorch = pytorch_to_check(request);
  build_bridge(pytorch);
  const auto nccl = pytorch.nccl();
  std::string use = "'drill' and 'serve' use it";
  if (!nccl || !pytorch.torchrun) {
    use = "drills use the built-in job, since it has no NCCL or no torchrun beside it";
  } else if (!py_spy_of(pytorch)) {
    use = fmt::format("drills use it once it has py-spy: {} -m pip install py-spy tabulate",
                      pytorch.python.string());
  }
  return fmt::format("{}{}, runs on the virtual GPU\n{}", pytorch.text(),
                     nccl ? ", with NCCL " + virtual_nccl_version(*nccl) : "", use);
}

std::string check_compiler() {
  const Strings chosen = split_words(own_environment()["CXX"]);
  if (const auto compiler = find_program(chosen.empty() ? "g++" : chosen[0]))
    return compiler->string() + " compiles the virtual GPU's operators for PyTorch";
  throw CannotRun(
      "PyTorch on the virtual GPU needs g++ 12 or later, or the compiler that CXX names:\n  sudo "
      "apt-get install g++");
}

std::string check_tools() {
  const ClusterChoice choice = choose_cluster({"auto"});
  choice.type->check_tools();
  return choice.remark.empty()
             ? "every diagnostic command is installed"
             : fmt::format("those that {} nodes need are installed", choice.type->name());
}

std::string nccl_text(const NcclRelease& nccl) {
  return fmt::format("NCCL {} from {}", nccl.version, nccl.library.string());
}

std::vector<Check> run_checks(const Request& request) {
  const auto device = [&](const char* name) {
    return choose_platform({.device = name, .nccl = request.platform.nccl});
  };
  std::vector<Check> checks = {run_check(
      "virtual-gpu", true, [&] { return nccl_text(device("virtual").workload->spec().nccl); })};
  for (const ClusterEntry& each : all_cluster_types())
    checks.push_back(
        run_check(each.name, false, [&] { return each.make({each.name})->self_test(); }));
  checks.insert(
      checks.end(),
      {
          run_check("tools", true, check_tools),
          run_check("scenarios", true,
                    [&] {
                      const std::size_t built_in = builtin_scenarios().size();
                      const std::size_t own =
                          Catalogue(request.scenario_folder).all().size() - built_in;
                      return fmt::format("{} in {}{}", built_in, scenario_folder().string(),
                                         own > 0 ? fmt::format(", and {} of your own", own) : "");
                    }),
          run_check("data-folder", true,
                    [] {
                      fs::remove(make_run_folder());
                      return data_home().string();
                    }),
          run_check("second-nccl", false,
                    [&] { return nccl_text(device("virtual").second_nccl()); }),
          run_check("fabric", false,
                    [] {
                      check_fabric_tools();
                      return "the InfiniBand tools are installed, for use on virtual adapters";
                    }),
          run_check("scheduler", false,
                    [] {
                      check_slurm_packages();
                      return "Slurm's packages are installed, for use on a sandbox's nodes";
                    }),
          run_check("pytorch", false, [&] { return check_pytorch(request); }),
          run_check("compiler", false, check_compiler),
          run_check("gpu", false,
                    [&] {
                      return device("gpu").text() +
                             (gpu_check() == GpuCheck::kPassed
                                  ? "; checked"
                                  : "; 'rankdrill doctor --gpu-check' has drills use them");
                    }),
      });
  return checks;
}

bool has_passed(const std::vector<Check>& checks, const std::string& name) {
  return std::ranges::find(checks, name, &Check::name)->ok;
}

// The best that needs nothing but this machine and has passed its check, or null.
const ClusterEntry* working_cluster(const std::vector<Check>& checks) {
  for (const ClusterEntry& each : all_cluster_types()) {
    if (has_passed(checks, each.name) &&
        each.make({each.name})->offers().has(Capability::kLocalNodes))
      return &each;
  }
  return nullptr;
}

void show_as_json(Screen& screen, const std::vector<Check>& checks, bool ready) {
  nlohmann::ordered_json json = {{"version", RANKDRILL_VERSION}, {"ready", ready}};
  for (const Check& each : checks) {
    json["checks"].push_back({{"name", each.name},
                              {"ok", each.ok},
                              {"required", each.required},
                              {"detail", printable(each.detail)}});
  }
  screen.line({json.dump(2)});
}

std::string conclusion(const std::vector<Check>& checks, bool ready) {
  if (!ready) return "This machine cannot run drills yet.";
  if (const ClusterEntry* best = working_cluster(checks); best != &all_cluster_types().front())
    return fmt::format(
        "This machine can run the drills that 'rankdrill list --where' gives for {}.", best->name);
  Strings missing;
  if (!has_passed(checks, "second-nccl")) missing.emplace_back("a second NCCL");
  if (!has_passed(checks, "fabric")) missing.emplace_back("the InfiniBand tools");
  if (!has_passed(checks, "scheduler")) missing.emplace_back("Slurm's packages");
  if (!has_passed(checks, "pytorch")) missing.emplace_back("PyTorch");
  return missing.empty() ? "This machine can run every drill."
                         : fmt::format("This machine can run every drill but those that need {}.",
                                       fmt::join(missing, " or "));
}

void show_as_text(Screen& screen, const std::vector<Check>& checks, bool ready) {
  for (const Check& each : checks) {
    const Style bad = each.required ? Style::kBad : Style::kDim;
    Span lead = each.ok ? Span("ok  ", Style::kGood) : Span("no  ", bad);
    lead.text += fmt::format("{:13}", each.name);
    for (const std::string& line : split_lines(each.detail)) {
      screen.line({lead, line});
      lead = std::string(lead.text.size(), ' ');
    }
  }
  screen.line({{conclusion(checks, ready), Style::kBold}});
}

}  // namespace

int doctor_command(const Request& request) {
  Screen screen(STDOUT_FILENO);
  if (request.gpu_check)
    return run_gpu_check(screen, request.platform) ? kExitDone : kExitCheckFailed;
  const std::vector<Check> checks = run_checks(request);
  const bool ready =
      working_cluster(checks) != nullptr &&
      std::ranges::all_of(checks, [](const Check& c) { return c.ok || !c.required; });
  (request.json ? show_as_json : show_as_text)(screen, checks, ready);
  return ready ? kExitDone : kExitCannotRun;
}

}  // namespace rankdrill
