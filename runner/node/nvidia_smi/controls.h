// The flags of nvidia-smi that change a GPU. Each throws Failure if it is refused.
#pragma once

#include <string>

#include "runner/node/nvidia_smi/gpu.h"

namespace rankdrill::smi {

void set_power_limit(const Gpus& gpus, const std::string& watts);
void set_persistence_mode(const Gpus& gpus, const std::string& mode);
// Resets none of them if a process is using any.
void reset_gpus(const Gpus& gpus);

}  // namespace rankdrill::smi
