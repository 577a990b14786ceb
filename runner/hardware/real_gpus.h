// Real GPUs: those that rankdrill deals out to its own job ("gpu"), and those that a user's command
// finds by itself ("own").
#pragma once

#include <memory>

#include "runner/hardware/nccl_probe.h"

namespace rankdrill {

std::shared_ptr<const Hardware> make_assigned_gpus(const HardwareSpec& spec);
// Throws CannotRun unless some are free, and a libnccl works on them.
HardwareChoice choose_assigned_gpus(const HardwareRequest& request);

std::shared_ptr<const Hardware> make_own_gpus(const HardwareSpec& spec);
// If they are `required`, the command is kept to those that are free. Throws CannotRun.
std::shared_ptr<const Hardware> choose_own_gpus(const HardwareRequest& request, bool required);

// Deals a node's ranks out over the GPUs that `visible` lists, as CUDA_VISIBLE_DEVICES does, or
// over `count` GPUs if it is empty. None is given twice, so there can be fewer than `ranks`.
Strings gpus_of_node(const std::string& visible, int count, int first_rank, int ranks);

}  // namespace rankdrill
