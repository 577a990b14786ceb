// What a learner or a team has done about one incident, as plain data. It holds ids and no
// pointers, so a front end can store it and resume the attempt later. Only Attempt changes it.
// Times are in milliseconds, on whichever clock the front end keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"

namespace rankdrill {

// A cited line of evidence, with all that is needed to score it after its run folder is gone.
struct Citation {
  int run = 0;  // Among this attempt's runs. The first is 0.
  std::string file;
  int line = 0;    // In that file.
  int number = 0;  // Across the run's whole evidence.
  std::string text, nominal;
  // The node's other diagnostics that print the same line. It counts as cited from any of them.
  Strings also_in;

  bool operator==(const Citation&) const = default;
};

struct CommittedDiagnosis {
  std::string cause;    // Its id.
  std::string culprit;  // As Culprit::parse takes it.
  std::optional<Citation> line;
  std::string by;
  std::int64_t at_ms = 0;
  double seconds = 0;  // Time to diagnosis, from when the whole evidence was there.

  bool operator==(const CommittedDiagnosis&) const = default;
};

// Made at the reveal, so that results need neither the scenario nor the run folder.
struct Grade {
  std::string scenario, cause;
  int points = 0;
  bool has_second_stage = false;  // Whether or not the learner reached it.

  bool operator==(const Grade&) const = default;
};

struct AttemptState {
  std::int64_t began_ms = 0;
  int hints_seen = 0;
  int hints_paid = 0;  // Those that the learner asked for. An instructor's are free.
  std::optional<CommittedDiagnosis> answer;
  Strings fixes;                       // The ids of those chosen before the reveal, in order.
  bool repaired_by_hand = false;       // Before any fix was chosen, so the repair is scored.
  std::vector<int> follow_up_answers;  // For each question answered, the place of the choice.
  bool revealed = false;
  std::optional<Grade> grade;  // There is none if the job never ran as planned.

  bool operator==(const AttemptState&) const = default;
};

}  // namespace rankdrill
