// How a job and its lines are shown.
#pragma once

#include "runner/evidence/alike.h"
#include "runner/evidence/lines.h"
#include "runner/evidence/tracebacks.h"
#include "runner/run/summary.h"
#include "runner/screen/screen.h"

namespace rankdrill {

// Keeps the screen's status line up to date.
OnProgress progress_on(Screen& screen);

// outcome_sentence(), in bold.
Span outcome_text(const RunResult& result);
void show_ranks(Screen& screen, const RunResult& result);
// Of a recording, with how many lines each node has.
void show_roster(Screen& screen, const Roster& roster, const Evidence& evidence);
void show_goals(Screen& screen, const Plan& plan, const RunResult& result);
// The alert that the on-call engineer received, and the job's goals.
void show_alert(Screen& screen, const Plan& plan);

void show_lines(Screen& screen, const std::vector<const Line*>& lines);
// The same, with one line in place of each C++ stack.
void show_lines_folded(Screen& screen, const std::vector<const Line*>& lines);
// One row for each set of alike lines, with the number and time of its first.
void show_alike_lines(Screen& screen, const std::vector<AlikeLines>& folded);
// Under a heading that says whose it is. The frames of libraries are dimmed.
void show_traceback(Screen& screen, const Traceback& traceback);

// To go with the path of a run. It shows nothing if that is never pruned.
void show_pruning_note(Screen& screen, const fs::path& run);

}  // namespace rankdrill
