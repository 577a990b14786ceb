// How long a rank would wait for PyTorch's DataLoader, on the storage that the settings describe.
//
// Workers take the batches in turn. Each opens its own files, one at a time, and is asked for a
// batch two of its turns before that is needed. With no workers, the rank reads each batch itself.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "sim/settings.h"

namespace rankdrill {

class LoaderModel {
 public:
  LoaderModel(Settings settings, int world_size, int rank);

  // Gives the wait for this step's batch, after which the step takes `step_ms`.
  double wait_before(int step, double step_ms);

 private:
  struct Worker {
    double free_at_ms = 0;
    std::int64_t open_shard = -1;
  };

  double read_ms(int step, Worker& worker) const;

  Settings settings_;
  int world_size_, rank_, samples_per_shard_;
  std::vector<Worker> workers_;
  std::deque<double> asked_at_ms_;  // For each batch that is on its way.
  std::size_t batches_ = 0;
  double now_ms_ = 0;
};

}  // namespace rankdrill
