#include "runner/machine/pytorch_wheels.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "base/temporary_path.h"
#include "runner/files/folders.h"
#include "runner/machine/pip.h"
#include "runner/process/command_pool.h"

namespace rankdrill {
namespace {

// An environment cannot be moved into place, so this is written last to say that it is whole.
constexpr const char* kInstalledPins = "pins.txt";
constexpr const char* kScratchFolder = ".partial";
constexpr const char* kOwnPythonInstead = "Or give --python an interpreter that has PyTorch.";

PyTorchWheels read_pytorch_pins(const fs::path& file, const std::string& release) {
  PyTorchWheels wheels{.release = release};
  std::string text = read_file(file);
  RE2::GlobalReplace(&text, R"( *\\\n *)", " ");
  if (!RE2::PartialMatch(text, R"((?m)^# Python 3\.(\d+) to 3\.(\d+); (\S+) GB .* (\S+) GB )",
                         &wheels.oldest_python, &wheels.newest_python, &wheels.download_gb,
                         &wheels.installed_gb))
    throw CannotRun(file.string() + " is damaged; build or install rankdrill again");
  RE2::PartialMatch(text, R"((?m)^torch==(\S+))", &wheels.version);
  wheels.pins = split_lines(text);
  std::erase_if(wheels.pins,
                [](const std::string& line) { return trim(line).empty() || line[0] == '#'; });
  return wheels;
}

// A package has a line for each of its versions, of which the Python's release picks one.
using Packages = std::map<std::string, Strings>;

Packages by_package(const Strings& pins) {
  Packages packages;
  for (const std::string& pin : pins) packages[pin.substr(0, pin.find('='))].push_back(pin);
  return packages;
}

Packages installed_packages(const PyTorchWheels& wheels) {
  if (!wheels.is_fetched()) return {};
  return by_package(split_lines(read_file(wheels.folder() / kInstalledPins)));
}

Packages packages_to_add(const PyTorchWheels& wheels) {
  Packages installed = installed_packages(wheels);
  Packages wanted = by_package(wheels.pins);
  std::erase_if(wanted, [&](const auto& each) { return installed[each.first] == each.second; });
  return wanted;
}

std::string pins_text(const Packages& packages) {
  std::string text;
  for (const auto& [name, lines] : packages) text += fmt::format("{}\n", fmt::join(lines, "\n"));
  return text;
}

std::uintmax_t bytes_under(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(folder, missing))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

fs::path downloads_of(const PyTorchWheels& wheels) {
  return wheels.folder().parent_path() / (".downloads-" + wheels.release);
}

// What an earlier try has downloaded is used, and `reused_bytes` more are replaced.
void check_disk(const PyTorchWheels& wheels, std::uintmax_t reused_bytes) {
  const double needed = wheels.download_gb + wheels.installed_gb;
  const fs::path home = wheels.folder().parent_path();
  const double room = static_cast<double>(fs::space(home).available +
                                          bytes_under(downloads_of(wheels)) + reused_bytes) /
                      1e9;
  if (room >= needed) return;
  throw CannotRun(
      fmt::format("PyTorch {} needs {:.1f} GB while it installs, and {} has room for {:.1f}. Set "
                  "RANKDRILL_HOME to a folder on a larger disk. {}",
                  wheels.release, needed, home.string(), room, kOwnPythonInstead));
}

std::string python_condition(const PyTorchWheels& wheels) {
  return fmt::format("assert (3, {}) <= sys.version_info[:2] <= (3, {})", wheels.oldest_python,
                     wheels.newest_python);
}

// Returns the pip that installs into it. Debian packages ensurepip and pip apart, and either will
// do.
Strings make_environment(const PyTorchWheels& wheels) {
  const std::string is_suited = python_condition(wheels);
  const auto with_ensurepip = python_that_runs(is_suited + "; import ensurepip, venv");
  const auto python =
      with_ensurepip
          ? with_ensurepip
          : python_that_runs(is_suited +
                             "; import pip, venv; "
                             "assert tuple(map(int, pip.__version__.split('.')[:2])) >= (22, 3)");
  if (!python) {
    throw CannotRun(fmt::format(
        "get-pytorch {} needs a python3 from 3.{} to 3.{}, with venv or with pip 22.3 or later, "
        "and PATH has none. Activate one, or\n  sudo apt-get install python3-venv\n{}",
        wheels.release, wheels.oldest_python, wheels.newest_python, kOwnPythonInstead));
  }
  Strings venv = {*python, "-m", "venv", "--clear", wheels.folder()};
  if (!with_ensurepip) venv.emplace_back("--without-pip");
  if (const Output made = run_task({{venv}}, std::chrono::minutes(10)); !made.status.ok()) {
    throw CannotRun(fmt::format("{} could not make an environment in {}: {}", python->string(),
                                wheels.folder().string(), trim(made.text)));
  }
  if (with_ensurepip) return {wheels.python(), "-m", "pip"};
  return {*python, "-m", "pip", "--python", wheels.python()};
}

// The caller holds the lock on fetching.
void install_packages(const PyTorchWheels& wheels, Packages packages, const Strings& pip,
                      const std::function<void(const std::string&)>& announce) {
  const fs::path downloads = downloads_of(wheels);
  const TemporaryPath scratch(wheels.folder().parent_path() / kScratchFolder);
  fs::create_directory(scratch.path());
  fs::create_directory(downloads);

  const fs::path pins = scratch.path() / kInstalledPins;
  const auto run = [&](const Packages& some, const Strings& action) {
    write_file(pins, pins_text(some));
    Strings arguments = pip;
    arguments.insert(arguments.end(), action.begin(), action.end());
    const ExitStatus status = run_pip(arguments, pins, scratch.path());
    if (status.ok()) return;
    throw CannotRun(fmt::format(
        "pip ended in {}, for the reason above. It needs a package index that it can reach (see "
        "'pip config list'). Another get-pytorch goes on from the wheels that have arrived. {}",
        status.text(), kOwnPythonInstead));
  };

  // pip saves nothing until it has all that it was asked for, so it is asked for one at a time.
  int number = 0;
  for (const auto& package : packages) {
    announce(fmt::format("[{}/{}] {}", ++number, packages.size(), package.first));
    run({package}, {"download", "--dest", downloads, "--find-links", downloads});
  }
  announce("Installing, which can take a few minutes.");
  run(packages, {"install", "--quiet", "--no-index", "--find-links", downloads, "--no-user",
                 "--force-reinstall", "--no-warn-script-location"});
  packages.merge(installed_packages(wheels));
  write_file(pins, pins_text(packages));
  checked(syncfs(open_file(wheels.folder(), O_RDONLY).get()), "cannot write PyTorch");
  fs::rename(pins, wheels.folder() / kInstalledPins);
  fs::remove_all(downloads);
}

Descriptor begin_fetch(const PyTorchWheels& wheels) {
  const fs::path home = wheels.folder().parent_path();
  Descriptor lock = lock_fetching(home, "get-pytorch");
  fs::remove_all(home / kScratchFolder);  // What a killed fetch left.
  return lock;
}

}  // namespace

fs::path PyTorchWheels::folder() const { return data_home() / "pytorch" / release; }

bool PyTorchWheels::is_fetched() const {
  return fs::exists(python()) && fs::exists(folder() / kInstalledPins);
}

Strings PyTorchWheels::missing_packages() const {
  Strings names;
  for (const auto& [name, lines] : packages_to_add(*this)) names.push_back(name);
  return names;
}

std::vector<PyTorchWheels> pinned_pytorch_wheels() {
  std::vector<PyTorchWheels> all;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(pins_folder(), missing)) {
    if (std::string release;
        RE2::FullMatch(entry.path().filename().string(), R"(pytorch-(.+)\.txt)", &release))
      all.push_back(read_pytorch_pins(entry.path(), release));
  }
  std::ranges::sort(all, {}, [](const PyTorchWheels& each) {
    return std::pair(each.release != kUsualPyTorch, each.release);
  });
  return all;
}

PyTorchWheels pinned_extra(const std::string& framework) {
  const fs::path file = pins_folder() / fmt::format("extra-{}.txt", framework);
  if (!fs::exists(file))
    throw CannotRun(file.string() + " is missing; build or install rankdrill again");
  return read_pytorch_pins(file, std::string(kUsualPyTorch));
}

void fetch_pytorch(const PyTorchWheels& wheels,
                   const std::function<void(const std::string&)>& announce) {
  const Descriptor lock = begin_fetch(wheels);
  check_disk(wheels, bytes_under(wheels.folder()));
  fs::remove(wheels.folder() / kInstalledPins);
  install_packages(wheels, by_package(wheels.pins), make_environment(wheels), announce);
}

void fetch_missing_packages(const PyTorchWheels& wheels,
                            const std::function<void(const std::string&)>& announce) {
  const Descriptor lock = begin_fetch(wheels);
  // A release's own sizes include what is already there.
  check_disk(wheels, wheels.version.empty() ? 0 : bytes_under(wheels.folder()));
  const Command is_suited{{wheels.python(), "-c", "import sys; " + python_condition(wheels)}};
  if (!run_task({is_suited}, std::chrono::minutes(1)).status.ok()) {
    throw CannotRun(fmt::format(
        "these packages need a Python from 3.{} to 3.{}, and {} was made with another. Delete that "
        "folder, and run this command again with such a python3 on PATH",
        wheels.oldest_python, wheels.newest_python, wheels.folder().string()));
  }
  install_packages(wheels, packages_to_add(wheels), {wheels.python(), "-m", "pip"}, announce);
}

std::string how_to_get_pytorch() {
  return fmt::format("Get PyTorch's stock wheel with\n  {} get-pytorch\n{}", name_to_type(),
                     kOwnPythonInstead);
}

}  // namespace rankdrill
