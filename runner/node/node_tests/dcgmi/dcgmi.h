// A health check of the node's virtual GPUs, in the manner of NVIDIA's dcgmi.
#pragma once

#include "base/text.h"

namespace rankdrill::dcgm {

// Gives the exit status. Throws BadInput or CannotRun.
int dcgmi(const Strings& arguments);

}  // namespace rankdrill::dcgm
