// A test of all-reduce bandwidth on the node's own NCCL, in the manner of NVIDIA's nccl-tests.
#pragma once

#include "base/text.h"

namespace rankdrill::all_reduce {

// Gives the exit status. Throws BadInput.
int all_reduce_perf(const Strings& arguments);

}  // namespace rankdrill::all_reduce
