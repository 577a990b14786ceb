// One process's ranks: a GPU, a communicator and a pair of buffers for each.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runner/node/node_tests/all_reduce/sample.h"
#include "runner/node/node_tests/all_reduce/team.h"
#include "sim/device/nccl_api.h"

namespace rankdrill::all_reduce {

struct Collective {
  ElementType type;
  ncclRedOp_t operation;
  std::size_t count;  // Of the elements that are really sent.
  bool is_in_place;
};

// An error of CUDA's or NCCL's fails the team. Nothing is released but by close(), because after a
// failure that could wait for ever.
class Ranks {
 public:
  // Takes this many of the node's GPUs, after those of its earlier processes.
  Ranks(Team& team, int gpus);

  int nccl_version() const { return nccl_.version; }
  int first_rank() const { return team_.placement().process * static_cast<int>(ranks_.size()); }
  int in_all() const { return team_.placement().processes * static_cast<int>(ranks_.size()); }
  // Their CUDA devices.
  std::vector<int> devices() const;
  // A line for each, for the report.
  std::string describe() const;

  void connect();
  // Runs one all-reduce to its end. Gives how many elements of these ranks' results are wrong.
  std::int64_t reduce(const Collective& collective, const Sample& sample, int iteration);
  void close();

 private:
  struct Rank {
    int device = 0;
    cudaStream_t stream = nullptr;
    ncclComm_t comm = nullptr;
    void* input = nullptr;
    void* output = nullptr;
  };

  void check(cudaError_t error, std::string_view call) const;
  void check(ncclResult_t result, std::string_view call) const;
  void launch_and_wait(const Collective& collective) const;

  Team& team_;
  std::vector<Rank> ranks_;
  NcclApi nccl_{};
  decltype(&ncclGroupStart) start_group_ = nullptr;
  decltype(&ncclGroupEnd) end_group_ = nullptr;
};

}  // namespace rankdrill::all_reduce
