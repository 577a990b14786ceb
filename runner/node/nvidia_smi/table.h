// What nvidia-smi prints with no flags: a table of the GPUs, and one of their processes.
#pragma once

#include "runner/node/nvidia_smi/gpu.h"

namespace rankdrill::smi {

// There is at least one GPU.
void print_table(const Gpus& gpus);

}  // namespace rankdrill::smi
