// The PyTorch job: the script in sim/pytorch, on stock PyTorch, under one torchrun on each node.
#pragma once

#include <memory>
#include <vector>

#include "runner/workload/workload.h"

namespace rankdrill {

std::shared_ptr<const Workload> make_pytorch_job(const WorkloadSpec& spec);
std::vector<WorkloadChoice> choose_pytorch_job(const WorkloadRequest& request);

}  // namespace rankdrill
