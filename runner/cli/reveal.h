// The debrief at the end of a drill.
#pragma once

#include "runner/cli/screen.h"
#include "runner/drill/drill.h"

namespace rankdrill {

void reveal(Screen& screen, const Drill& drill);

}  // namespace rankdrill
