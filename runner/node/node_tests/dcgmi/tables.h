// The output of dcgmi, in the layout of DCGM 4.
#pragma once

#include <map>
#include <string_view>

#include "runner/node/node_tests/dcgmi/checks.h"

namespace rankdrill::dcgm {

// Each test is printed as it ends, so a diagnostic that is stopped has shown what it found.
class DiagnosticTable {
 public:
  DiagnosticTable(const smi::Gpus& gpus, bool is_verbose);

  // The verdicts are by GPU.
  void print(const Check& check, const std::map<int, Verdict>& verdicts);
  static void print_end();

 private:
  bool is_verbose_;
  std::string_view category_;
};

void print_discovery(const smi::Gpus& gpus);

}  // namespace rankdrill::dcgm
