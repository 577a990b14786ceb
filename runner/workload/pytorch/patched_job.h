// The PyTorch job's files with a world's bugs in them.
//
// A Patch whose hook is called "rank-hang" is the file rank_hang.patch, beside its fault. That is a
// unified diff without line numbers: "--- FILE" names a file, and each "@@" starts a hunk, whose
// old lines must occur exactly once there. Lines before the first "---" are a comment. ${rank},
// ${step},
// ${amount} and ${duration_ms} stand for the Patch's numbers.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "faults/world.h"

namespace rankdrill {

// By name. Throws CannotRun for a patch that is missing or does not apply.
std::map<std::string, std::string> patched_job(const std::vector<Patch>& patches);

}  // namespace rankdrill
