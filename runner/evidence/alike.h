// Folds the lines that many ranks or nodes print alike, so that the odd one out is left standing.
#pragma once

#include <string>
#include <vector>

#include "runner/evidence/evidence.h"

namespace rankdrill {

struct AlikeLines {
  std::vector<const Line*> lines;  // In order. There is only one if no other is like it.
  std::string label;               // "rank 7", "ranks 0-6,8-31" or "node[0-6,8-15] ibstat".
  // A number that differs between the lines is "{least..most}". An address or an id is "{…}".
  std::string text;
};

// Whether the job has so many nodes or ranks that their lines are better read folded.
bool is_worth_folding(const Evidence& evidence);

// Lines are alike if they differ only in their numbers, and come at the same turn in the same kind
// of file. One whose number stands out from the others' is kept apart.
// Every line is in exactly one of the results, which are in the order of their first lines.
std::vector<AlikeLines> fold_alike(const std::vector<const Line*>& lines);

}  // namespace rankdrill
