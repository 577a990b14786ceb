// Reads the folders of causes, and checks the files against each other.
#pragma once

#include <optional>

#include "runner/causes/causes.h"

namespace rankdrill {

class CauseLibrary {
 public:
  // Throws CannotRun if the built-in causes are missing or damaged. A mistake in one of the site's
  // files goes into `site_mistakes`.
  CauseLibrary(const fs::path& built_in_folder, const std::optional<fs::path>& site_folder);
  CauseLibrary(const CauseLibrary&) = delete;  // The causes point at each other.
  CauseLibrary& operator=(const CauseLibrary&) = delete;

  // causes.h says what these three are.
  std::vector<Cause> catalogue;
  CauseGroup known_to_triage;
  CauseGroup default_look_alikes;

  // The ids of built-in causes and scenarios whose place a site's own file may take.
  Strings replaceable;
  // Each names its file and line. A cause whose only mistake is in naming another is still loaded.
  Strings site_mistakes;

 private:
  std::deque<Cause> triage_only_;
};

}  // namespace rankdrill
