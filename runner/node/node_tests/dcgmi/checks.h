// The tests of `dcgmi diag`, each on one GPU. Their names, limits and messages are those that DCGM
// has for an A100.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "runner/node/nvidia_smi/gpu.h"

namespace rankdrill::dcgm {

struct Verdict {
  enum Result { kSkip, kPass, kFail };  // A test's result is the greatest of its GPUs'.
  enum Priority { kInvestigate, kIsolate };

  void fail(std::string warning, Priority its_priority = kInvestigate);

  Result result = kPass;
  Priority priority = kInvestigate;
  Strings warnings;
  Strings notes;  // For --verbose.
};

struct Subject {
  smi::Gpu gpu;
  int device;  // As CUDA numbers it.
  // How long the test `diagnostic` stands for. It really takes a small part of a second.
  int diagnostic_seconds;
};

struct Check {
  std::string_view name, category;
  int level;  // The lowest that includes it.
  // Throws std::runtime_error if a CUDA call fails.
  void (*run)(const Subject& subject, Verdict& verdict);
};

// In the order of the report. The first is `software`.
std::vector<Check> all_checks();

// Fails the verdict for whatever the driver already knows to be wrong with this GPU.
void add_known_faults(const smi::Gpu& gpu, Verdict& verdict);

}  // namespace rankdrill::dcgm
