// A scenario file, and the plans that seeds make of it. docs/scenarios.md gives the format.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "runner/drill/plan.h"

namespace rankdrill {

class Scenario {
 public:
  // Checks the whole file, in every look, on this layout. Throws BadInput.
  explicit Scenario(const fs::path& file, Layout layout = {});

  // Consecutive seeds take the looks in turn. Throws BadInput if the layout cannot hold it.
  Plan plan(Seed seed, Layout layout) const;

  bool fits(Seed seed, Layout layout) const;

  fs::path file;
  std::string id;
  const Cause* cause = nullptr;
  std::string difficulty;
  int looks = 1;

 private:
  struct Document;
  std::shared_ptr<const Document> document_;
};

// Those that come with rankdrill, by id.
std::vector<Scenario> builtin_scenarios();

// An id, or a path to a file. Throws BadInput.
Scenario find_scenario(const std::string& id_or_path, Layout layout = {});

}  // namespace rankdrill
