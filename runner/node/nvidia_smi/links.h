// nvidia-smi topo and nvidia-smi nvlink: how the GPUs are connected.
#pragma once

#include <optional>

#include "runner/node/nvidia_smi/gpu.h"

namespace rankdrill::smi {

// There is at least one GPU.
void print_topology(const Gpus& gpus);

// Of one link, or of all. On a node without NVLink they print nothing, as the real tool does.
void print_link_status(const Gpus& gpus, std::optional<int> only_link);
void print_link_errors(const Gpus& gpus, std::optional<int> only_link);

}  // namespace rankdrill::smi
