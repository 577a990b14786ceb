// What a repair by hand that worked here would cost on a real node.
#pragma once

#include "runner/run/run.h"

namespace rankdrill {

// A passage for each blunt thing that the two runs show to have been done, however it was typed.
Strings costs_of_repair(const Plan& plan, const RunResult& first, const RunResult& repaired,
                        bool has_edited_code);

}  // namespace rankdrill
