// The debrief at the end of a drill.
#pragma once

#include "runner/cli/screen.h"
#include "runner/drill/drill.h"

namespace rankdrill {

// Leaves out the first `answered` follow-ups, which have been explained already.
void reveal(Screen& screen, const Drill& drill, std::size_t answered);

void show_answers(Screen& screen, const FollowUp& question, std::optional<std::size_t> chosen);

}  // namespace rankdrill
