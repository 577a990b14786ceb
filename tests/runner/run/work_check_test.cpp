#include "runner/run/work_check.h"

#include <functional>

#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

// Ten steps of two ranks, in which the loss falls from 4 to 3.1.
std::vector<StepMetrics> steps_after(const std::function<void(StepMetrics&)>& edit) {
  std::vector<StepMetrics> all;
  for (int step = 1; step <= 10; ++step) {
    for (int rank = 0; rank < 2; ++rank) {
      StepMetrics each{.rank = rank, .step = step, .global_loss = 4.1 - 0.1 * step};
      each.grad_norm = 1;
      each.tokens = 128;
      each.memory.bytes[MemoryUse::kWeights] = 4096;
      edit(each);
      all.push_back(each);
    }
  }
  return all;
}

Strings missing_after(const std::function<void(StepMetrics&)>& edit, bool is_same_job = true) {
  return work_missing_from(steps_after(edit), steps_after([](StepMetrics&) {}), is_same_job);
}

TEST(WorkCheck, RefusesAnEditThatSkipsWork) {
  using testing::ElementsAre;
  EXPECT_THAT(missing_after([](StepMetrics& each) { each.global_loss = 4; }),
              ElementsAre(HasSubstr("learned too little")));
  EXPECT_THAT(missing_after([](StepMetrics& each) { each.tokens /= 2; }),
              ElementsAre("it trained on 1280 of its 2560 tokens"));
  EXPECT_THAT(missing_after([](StepMetrics& each) { each.grad_norm += each.rank; }),
              ElementsAre(HasSubstr("did not train together")));
  EXPECT_THAT(missing_after([](StepMetrics& each) { each.memory.bytes[MemoryUse::kWeights] /= 2; }),
              ElementsAre(HasSubstr("another model")));
}

TEST(WorkCheck, AllowsForADroppedSampleAndForAnotherKindOfCure) {
  EXPECT_EQ(missing_after([](StepMetrics& each) { each.tokens -= each.step == 3 ? 32 : 0; }),
            Strings{});
  EXPECT_EQ(missing_after([](StepMetrics& each) { each.tokens /= 2; }, false), Strings{});
}

}  // namespace
}  // namespace rankdrill
