// One run of `dcgmi diag`.
#pragma once

#include <vector>

#include "runner/node/node_tests/dcgmi/checks.h"

namespace rankdrill::dcgm {

struct Diagnostic {
  smi::Gpus gpus;
  std::vector<Check> checks;
  int diagnostic_seconds = 180;
  bool is_verbose = false;

  // Prints the table, and gives dcgmi's exit status. Throws CannotRun if another is running.
  int run() const;
};

}  // namespace rankdrill::dcgm
