// A drill in the terminal: the page, the run, the questions, the fix and the reveal.
#pragma once

#include "runner/cli/screen.h"
#include "runner/drill/trial.h"

namespace rankdrill {

// Returns the exit code.
int play(Screen& screen, Plan plan, TrialSetup setup);

}  // namespace rankdrill
