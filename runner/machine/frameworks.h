// The training frameworks that the PyTorch job can run on, in place of its own training loop.
#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "runner/machine/pytorch.h"

namespace rankdrill {

struct Framework {
  std::string name;  // The value of --framework, and its key in a scenario.
  std::string title;
  Strings packages;  // As pip names them.
  Strings modules;   // What its script imports, so that the fork server can do so beforehand.

  // "peft==0.22.0" for each of the packages. Throws CannotRun if one is not beside this PyTorch.
  Strings requirements(const PyTorch& pytorch) const;
};

const std::vector<Framework>& all_frameworks();
// Throws BadInput.
const Framework& framework_named(const std::string& name);

}  // namespace rankdrill
