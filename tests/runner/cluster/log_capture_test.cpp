#include "runner/cluster/log_capture.h"

#include "base/provisional.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

std::string captured(std::initializer_list<std::string_view> pieces, CaptureLimits limits) {
  const TempFolder folder;
  LogCapture capture(folder / "log", limits);
  for (const std::string_view piece : pieces) capture.append(piece);
  capture.finish();
  return read_file(folder / "log");
}

TEST(LogCapture, KeepsEveryByteHoweverItArrives) {
  EXPECT_EQ(captured({"on", "e\n\n\033[1mtw", "o\r\nno end"}, {}), "one\n\n\033[1mtwo\r\nno end");
}

TEST(LogCapture, CutsALongLine) {
  EXPECT_EQ(captured({"123", "456", "789\nnext\n"}, {.line = 5}), "12345\nnext\n");
}

TEST(LogCapture, KeepsTheHeadAndTheTailAndSaysWhatIsMissing) {
  const CaptureLimits limits{.head = 4, .tail = 4};
  EXPECT_EQ(captured({"a\nb\nc\nd\n"}, limits), "a\nb\nc\nd\n");
  EXPECT_EQ(captured({"a\nb\nc\nd\ne\nf\ng\n"}, limits),
            "a\nb\n[rankdrill left out 3 lines here]\nf\ng\n");
}

}  // namespace
}  // namespace rankdrill
