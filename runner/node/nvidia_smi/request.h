// nvidia-smi's command line.
#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "base/text.h"

namespace rankdrill::smi {

enum class Action {
  kTable,
  kHelp,
  kFieldHelp,
  kVersion,
  kList,
  kReport,
  kQueryGpus,
  kQueryRemappedRows,
  kQueryProcesses,
  kTopology,
  kLinkStatus,
  kLinkErrors,
  kSetPowerLimit,
  kSetPersistence,
  kReset,
};

struct Request {
  // Throws Failure.
  explicit Request(const Strings& arguments);

  Action action = Action::kTable;
  std::string value;  // Of the flag that chose the action: a list of fields, or a setting.
  Strings ids;        // Of -i. With none, every GPU is meant.
  Strings sections;   // Of -d.
  bool has_header = true, has_units = true;
  std::optional<Milliseconds> interval;  // Of -l or -lms.
  std::optional<int> link;               // Of nvlink's -l.
};

void print_help();

}  // namespace rankdrill::smi
