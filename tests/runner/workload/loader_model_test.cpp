#include "runner/workload/loader_model.h"

#include <gtest/gtest.h>

#include <vector>

#include "sim/train/dataset.h"

namespace rankdrill {
namespace {

// Eight opens of 10 ms a batch.
Settings loose_files(int workers) {
  return {
      .micro_batch = 8, .data_layout = "files", .loader_workers = workers, .storage_open_ms = 10};
}

// To the nearest 10 ms, which leaves out the time of the bytes.
std::vector<int> loader_waits(const Settings& settings, double step_ms) {
  LoaderModel loader(settings, 4, 1);
  std::vector<int> waits;
  for (int step = 1; step <= 6; ++step)
    waits.push_back(10 * static_cast<int>((loader.wait_before(step, step_ms) + 5) / 10));
  return waits;
}

TEST(LoaderModel, WithNoWorkersEveryReadIsWaitedFor) {
  EXPECT_EQ(loader_waits(loose_files(0), 30), (std::vector{80, 80, 80, 80, 80, 80}));
}

TEST(LoaderModel, AWorkerReadsWhileTheRankComputes) {
  EXPECT_EQ(loader_waits(loose_files(1), 30), (std::vector{80, 50, 50, 50, 50, 50}));
  EXPECT_EQ(loader_waits(loose_files(1), 100), (std::vector{80, 0, 0, 0, 0, 0}));
}

TEST(LoaderModel, WorkersReadSideBySide) {
  EXPECT_EQ(loader_waits(loose_files(2), 30), (std::vector{80, 0, 20, 0, 20, 0}));
  EXPECT_EQ(loader_waits(loose_files(4), 30), (std::vector{80, 0, 0, 0, 0, 0}));
}

TEST(LoaderModel, AShardIsOpenedOnce) {
  static_assert(kStepsPerShard == 5);
  const Settings shards{.loader_workers = 0, .storage_open_ms = 10};
  EXPECT_EQ(loader_waits(shards, 30), (std::vector{10, 0, 0, 0, 0, 10}));
}

}  // namespace
}  // namespace rankdrill
