#include "base/outbox.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <pty.h>
#include <termios.h>

namespace rankdrill {
namespace {

constexpr int kMoreThanFits = 1 << 20;

void serve_when_ready(Outbox& outbox) {
  pollfd wish = outbox.wish();
  poll(&wish, 1, 0);
  outbox.serve(wish);
}

TEST(Outbox, SendsEverythingInOrderBeforeItCloses) {
  Pipe pipe = make_pipe();
  Outbox outbox(std::move(pipe.write));
  const std::string first(kMoreThanFits, 'a');
  outbox.add(first);
  outbox.add("b");
  outbox.close_when_sent();

  std::string received;
  for (std::string part; !(part = read_some(pipe.read.get())).empty(); serve_when_ready(outbox))
    received += part;
  EXPECT_TRUE(received == first + "b");
}

TEST(Outbox, GivesUpOnATerminalThatNothingHoldsOpen) {
  termios raw{};
  cfmakeraw(&raw);
  int outer = -1;
  int inner = -1;
  checked(openpty(&outer, &inner, nullptr, &raw, nullptr), "openpty");
  Descriptor reader(inner);
  Outbox outbox{Descriptor(outer)};
  outbox.add(std::string(kMoreThanFits, 'a'));
  EXPECT_EQ(outbox.wish().fd, outer);
  EXPECT_EQ(fcntl(outer, F_GETFL) & O_NONBLOCK, 0);

  reader.close();
  serve_when_ready(outbox);
  EXPECT_EQ(outbox.wish().fd, -1);
}

}  // namespace
}  // namespace rankdrill
