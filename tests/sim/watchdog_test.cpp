#include "sim/comm/watchdog.h"

#include <future>

#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

class WatchdogTest : public testing::Test {
 protected:
  static constexpr Milliseconds kNever{3'600'000};
  std::promise<Trouble> reported;
  Watchdog watchdog{[this](const Trouble& trouble) { reported.set_value(trouble); }};
};

TEST_F(WatchdogTest, ReportsWhatTimedOutAndForHowLong) {
  Watchdog::Watch watch(watchdog, "collective 7", Milliseconds(200));
  watch.note("the last completed is 6");
  const Trouble trouble = reported.get_future().get();
  EXPECT_EQ(trouble.kind, Trouble::kTimeout);
  EXPECT_THAT(
      trouble.message,
      ContainsRegex(
          R"(collective 7 timed out after [0-9]+ ms \(limit 200 ms\); the last completed is 6)"));
}

TEST_F(WatchdogTest, ReportsAPolledErrorAndForgetsEndedWaits) {
  { const Watchdog::Watch ended(watchdog, "an earlier wait", Milliseconds(60'000)); }
  int polls = 0;
  const Watchdog::Watch watch(watchdog, "collective 8", kNever, [&] {
    return ++polls < 3 ? std::nullopt : std::optional<std::string>("remote error");
  });
  const Trouble trouble = reported.get_future().get();
  EXPECT_EQ(trouble.kind, Trouble::kError);
  EXPECT_THAT(trouble.message, AllOf(HasSubstr("collective 8 failed"), HasSubstr("remote error")));
}

TEST(Watchdog, HoldsTheWatchedThreadUntilTheHandlerIsDone) {
  std::promise<void> entered;
  std::atomic<bool> handled = false;
  Watchdog watchdog([&](const Trouble& /*trouble*/) {
    entered.set_value();
    std::this_thread::sleep_for(Milliseconds(50));  // Gives a faulty Watch time to get away.
    handled = true;
  });
  {
    const Watchdog::Watch watch(watchdog, "a wait", Milliseconds(1));
    entered.get_future().wait();
  }
  EXPECT_TRUE(handled);
}

}  // namespace
}  // namespace rankdrill
