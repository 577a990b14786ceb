// PyTorch's stock CUDA wheels: the releases that are pinned by hash, and fetching one for the user.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace rankdrill {

inline constexpr std::string_view kUsualPyTorch = "2.11";

// A release and all that it depends on, which become one virtual environment. Or an extra: what a
// framework adds to that environment.
struct PyTorchWheels {
  std::string release;               // "2.11".
  std::string version;               // "2.11.0". Empty for an extra.
  Strings pins;                      // A line for pip for each package, with its hashes.
  int oldest_python, newest_python;  // Minor releases of Python 3.
  double download_gb, installed_gb;

  fs::path folder() const;
  fs::path python() const { return folder() / "bin/python"; }
  // Whether a fetch has run to its end.
  bool is_fetched() const;
  // The names of the packages that no fetch has put into the environment as they are now pinned.
  Strings missing_packages() const;
};

// The usual release first.
std::vector<PyTorchWheels> pinned_pytorch_wheels();
// For the usual release. Throws CannotRun.
PyTorchWheels pinned_extra(const std::string& framework);

// Runs pip, whose output goes to standard error, and tells `announce` of each stage. A fetch that
// is cut short keeps the wheels that it has downloaded, for the next. Throws CannotRun.
void fetch_pytorch(const PyTorchWheels& wheels,
                   const std::function<void(const std::string&)>& announce);
// The same for only the missing packages, into an environment that has been fetched.
void fetch_missing_packages(const PyTorchWheels& wheels,
                            const std::function<void(const std::string&)>& announce);

// Sentences that give the commands, as this user has to type them.
std::string how_to_get_pytorch();

}  // namespace rankdrill
