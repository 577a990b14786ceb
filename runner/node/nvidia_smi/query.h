// --query-gpu, --query-remapped-rows and --query-compute-apps, which print CSV and nothing else.
#pragma once

#include "runner/node/nvidia_smi/gpu.h"
#include "runner/node/nvidia_smi/request.h"

namespace rankdrill::smi {

// Throws Failure for a field that the query lacks.
void print_query(const Gpus& gpus, const Request& request);

void print_field_names();

}  // namespace rankdrill::smi
