// A scenario file, and the plans that seeds make of it. docs/scenarios.md gives the format.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "runner/catalogue/plan.h"

namespace rankdrill {

struct PlanRequest;

class Scenario {
 public:
  // Checking every variant, and every fact that it names, is slow. It is for files that have not
  // been tested. Without it, a mistake comes out only when the variant is played.
  enum Check { kEveryVariant, kNoVariant };

  // Checks the file, on this layout. Throws BadInput.
  explicit Scenario(const fs::path& file, Layout layout = {}, Check check = kEveryVariant);
  // The same for text that is in no file of its own. `origin` is for messages.
  Scenario(std::string text, fs::path origin, Layout layout, Check check = kEveryVariant);

  // Consecutive seeds take the variants in turn. Throws BadInput if the layout cannot hold it.
  Plan plan(Seed seed, Layout layout, Difficulty level = Difficulty::kEasy,
            const WorkloadProfile& workload = {}) const;

  bool fits(Seed seed, Layout layout) const;
  // For the workload that has this key in scenarios.
  bool is_written_for(const std::string& key) const;
  bool is_compound() const;
  const std::string& text() const;

  fs::path file;
  std::string id;
  const Cause* cause = nullptr;  // Of a compound incident, the first.
  Difficulty difficulty = Difficulty::kEasy;
  int variants = 1;

 private:
  struct Document;

  Plan plan_for(const PlanRequest& request) const;

  std::shared_ptr<const Document> document_;
};

// Those that come with rankdrill, by id.
std::vector<Scenario> builtin_scenarios(Scenario::Check check = Scenario::kEveryVariant);
// Nothing if none has this id. These are tested, so it does not check their variants.
std::optional<Scenario> builtin_scenario(const std::string& id);

}  // namespace rankdrill
