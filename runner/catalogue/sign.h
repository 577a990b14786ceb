// A sign is a line that a failing job is expected to leave. docs/scenarios.md gives the format.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/text.h"
#include "faults/scheduler.h"

namespace re2 {
class RE2;
}

namespace rankdrill {

namespace triage {
class FactQuery;
}

using Pattern = std::shared_ptr<const re2::RE2>;

struct Sign {
  enum Kind { kCause, kSymptom, kContext };
  static Strings kind_names() { return {"cause", "symptom", "context"}; }

  enum Only { kAnywhere, kSandbox, kInProcess, kOneWorkload };

  std::string files;  // A glob within the run folder.
  Pattern pattern;    // What the line says. Null if the sign names facts instead.
  Kind shows;
  bool optional;  // Whether it appears depends on timing or layout.
  std::string meaning;
  Only only = kAnywhere;  // Where the network must be made, or what the job must be.
  // In a recording, `files` is one path and this is the line that was picked there. A line of any
  // file that the pattern matches then counts as well.
  std::optional<int> line;
  // What triage's signatures read from the line, whichever program's words it is in.
  std::shared_ptr<const triage::FactQuery> facts;
  std::optional<Scheduler> scheduler;  // If it is left only by a run that has this one.

  bool shows_cause() const { return shows == kCause; }
};

}  // namespace rankdrill
