#include "runner/hardware/real_gpus.h"

#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

using testing::ElementsAre;

TEST(GpusOfNode, AreItsOwnWhileThereAreEnough) {
  EXPECT_THAT(gpus_of_node("GPU-a,GPU-b,GPU-c,GPU-d", 4, 0, 2), ElementsAre("GPU-a", "GPU-b"));
  EXPECT_THAT(gpus_of_node("GPU-a,GPU-b,GPU-c,GPU-d", 4, 2, 2), ElementsAre("GPU-c", "GPU-d"));
  EXPECT_THAT(gpus_of_node("", 8, 4, 2), ElementsAre("4", "5"));
}

TEST(GpusOfNode, AreSharedWithOtherNodesButNeverListedTwice) {
  EXPECT_THAT(gpus_of_node("", 3, 2, 2), ElementsAre("2", "0"));
  EXPECT_THAT(gpus_of_node("GPU-a", 1, 2, 2), ElementsAre("GPU-a"));
  EXPECT_THAT(gpus_of_node("MIG-a,MIG-b", 0, 0, 2), ElementsAre("MIG-a"));
}

}  // namespace
}  // namespace rankdrill
