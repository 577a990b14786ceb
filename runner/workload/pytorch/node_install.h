// What the PyTorch job puts on a node.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/workload/workload.h"

namespace rankdrill {

// It is "torch" to have the script run torch.profiler, and "nsys" to have nsys put on the nodes.
inline constexpr const char* kProfilerVariable = "PROFILER";
// That on PATH, with its links followed.
std::optional<fs::path> nsys_program();

// That beside the interpreter, or else one on PATH.
std::optional<fs::path> py_spy_of(const PyTorch& pytorch);

std::vector<HostFile> pytorch_software(const WorkloadSpec& spec, const World& world);
void install_pytorch_job(const WorkloadSpec& spec, const Installation& at);
std::string torchrun_script(const WorkloadSpec& spec, const World& world, const Node& node,
                            const std::string& root);

// Runs the job for a few steps on one GPU of the master, and damages its newest checkpoint.
void leave_pytorch_checkpoints(const Cluster& cluster, const EarlierRun& run);

}  // namespace rankdrill
