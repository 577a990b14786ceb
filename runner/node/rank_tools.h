// A node's tools for the ranks that torchrun has started on it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "base/text.h"

namespace rankdrill {

// The folder that the nodes of a PyTorch job share, where their cluster can give them one.
inline constexpr const char* kSharedFolder = "/shared";
inline constexpr const char* kFlightRecorderFolder = "/shared/flight-recorder";
inline constexpr const char* kProfileFolder = "/shared/profiles";
// With the rank after it, the file that PyTorch itself writes when a collective times out.
inline constexpr const char* kDumpPrefix = "/tmp/nccl_trace_rank_";

struct TorchrunRank {
  int rank;
  std::optional<pid_t> pid;  // Nothing if it has ended, or has not started.
  std::vector<pid_t> loader_workers;
};

// One for each rank that job.env gives this node.
std::vector<TorchrunRank> torchrun_ranks();

// Runs `py-spy dump` on each rank and on its DataLoader's workers.
void show_python_stacks(const Strings& arguments);
// Gathers each rank's Flight Recorder in kFlightRecorderFolder: as it is now if the rank answers,
// and otherwise as PyTorch last dumped it.
void dump_flight_recorders(const Strings& arguments);
// Shows each rank's torch.cuda.memory_summary().
void show_allocators(const Strings& arguments);
// For each file that is named, prints a line with its size, and then its bytes. A missing one is
// empty.
void pack_files(const Strings& files);

}  // namespace rankdrill
