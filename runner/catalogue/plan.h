// A scenario with one seed's choices made: everything about one drill, before anything runs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faults/mechanism.h"
#include "runner/catalogue/lessons.h"
#include "runner/catalogue/measures.h"
#include "runner/catalogue/sign.h"
#include "runner/causes/causes.h"
#include "runner/launcher/job_state.h"

namespace rankdrill {

using Seed = std::uint32_t;

// How a drill is played. docs/drills.md says what each means.
enum class Difficulty { kEasy, kMedium, kHard };
// In the order of the enum.
inline Strings difficulty_names() { return {"easy", "medium", "hard"}; }
inline std::string name_of(Difficulty level) {
  return difficulty_names().at(static_cast<int>(level));
}

// A node, and the ranks that are on it.
struct NodeRanks {
  std::string node;
  std::vector<int> ranks;
};
using Roster = std::vector<NodeRanks>;
Roster roster_of(const World& world);

// Neither is set when the whole job is meant.
struct Culprit {
  std::optional<std::string> node;
  std::optional<int> rank;

  // "job", "node1", "rank 3" or "3". Throws BadInput.
  static Culprit parse(std::string_view text, const Roster& roster);
  std::string text() const;
  // Blaming a rank counts as blaming its node, where the node is the culprit.
  bool is_named_by(const Culprit& answer, const Roster& roster) const;
};

struct Option {
  const Cause* cause;
  std::string why;
};

struct RepairStep {
  const faults::Repair* mechanism;
  faults::Arguments arguments;
};

struct Assignment {
  std::string name, value;

  // "name=value". Throws BadInput.
  static Assignment parse(std::string_view text);
  // A name in capitals is a variable, for every node. Any other is a setting.
  bool is_variable() const { return name != lowercase(name); }
  // Throws BadInput.
  void apply(World& world) const;
};

struct Fix {
  std::string id;
  std::string text;
  bool cures;
  std::string why;
  std::vector<Assignment> settings;
  std::vector<RepairStep> repairs;
  // The line that a wrong fix leaves in the logs. If null, the job fails as it did before.
  std::shared_ptr<const Sign> fails_with;

  void apply(World& world) const;
};

// What a recording of a real incident has in place of a world.
struct ImportedIncident {
  static constexpr std::size_t kMostRanks = 16'384;

  std::string title;
  Roster roster;  // As far as the logs show it.
};

struct Plan {
  std::string scenario;
  std::string source;  // The text of its file.
  Seed seed;
  Difficulty level;
  const Cause* cause;
  World world;  // With the faults in it.
  std::vector<const faults::Fault*> faults;
  Strings fault_descriptions;  // What each fault did, in a sentence.
  std::string red_herring;     // Empty if there is none.

  std::vector<Culprit> culprits;  // Each is a right answer. The first is the one that is revealed.
  std::vector<Outcome> outcomes;  // Any of these is as planned.
  std::vector<Sign> signs;
  std::vector<Option> options;  // In the scenario's order, as are the fixes.
  // Other causes that fit this run just as well. Naming one counts as naming `cause`.
  std::vector<const Cause*> equivalents;
  std::vector<Fix> fixes;
  std::vector<Goal> goals;  // A job that ends without meeting them all is degraded.
  Lessons lessons;
  // In a compound incident, what this plan's cures uncover. Its world has had the first of them,
  // and the ids of its fixes are "that+its-own".
  std::shared_ptr<Plan> next;
  // Set for a recording of a real incident. Nothing can be run then: its world has no nodes, and it
  // has no faults and no fixes.
  std::shared_ptr<const ImportedIncident> recorded;
  // The causes that its file defines and the catalogue lacks. `cause` and `options` can point here.
  std::shared_ptr<const OwnCauses> own = std::make_shared<const OwnCauses>();

  Capabilities needs;  // Of the scenario itself, beyond those of its faults.

  Roster roster() const { return recorded ? recorded->roster : roster_of(world); }
  const OwnCauses& own_causes() const { return *own; }
  const Culprit& culprit() const { return culprits.front(); }
  // This plan or the next, whichever has the fix, and the fix. Throws BadInput.
  std::pair<const Plan*, const Fix*> find_fix(std::string_view id) const;
};

}  // namespace rankdrill
