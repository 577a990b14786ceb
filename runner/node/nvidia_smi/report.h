// nvidia-smi -q, with or without -d.
#pragma once

#include "base/text.h"
#include "runner/node/nvidia_smi/gpu.h"

namespace rankdrill::smi {

// There is at least one GPU. `sections` are in lower case, and with none the report is whole.
// Throws Failure for one that it lacks.
void print_report(const Gpus& gpus, const Strings& sections);

}  // namespace rankdrill::smi
