#include "runner/evidence/shared_log.h"

#include "base/text.h"
#include "runner/evidence/tracebacks.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

// Shortened from a run on PyTorch 2.11.
constexpr const char* kTorchrunLog =
    R"([2026-01-02 05:06:34.436] [rank 2] INFO main: rank 2 of 4 on node1, local rank 0, pid 33
[2026-01-02 05:06:34.436] [rank 3] INFO main: rank 3 of 4 on node1, local rank 1, pid 34
[2026-01-02 05:06:34.616] node1:34:40 [1] NCCL INFO cudaDriverVersion 13000
[rank2]: Traceback (most recent call last):
[rank2]:   File "/workspace/train.py", line 238, in <module>
[rank3]:[E0102 05:06:39.7 ProcessGroupNCCL.cpp:689] [Rank 3] Watchdog caught collective operation timeout
frame #0: c10::Error::Error(c10::SourceLocation) + 0x9d
[rank2]: _pickle.UnpicklingError: Weights only load failed.
[rank2]:[E0102 05:06:39.8 ProcessGroupNCCL.cpp:1849] Observed flight recorder dump signal
W0102 05:06:40.219000 32 torch/distributed/elastic/multiprocessing/api.py:1012] Sending process 34 closing signal SIGTERM
Traceback (most recent call last):
  File "/env/bin/torchrun", line 8, in <module>
torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
============================================================
train.py FAILED
Root Cause (first observed failure):
  traceback : Traceback (most recent call last):
============================================================
Traceback (most recent call last):
  File "/env/bin/torchrun", line 8, in <module>
torch.distributed.DistNetworkError: The client socket has timed out
Terminated)";

class TorchrunLog : public testing::Test {
 protected:
  void read(const std::string& name) {
    SharedLog log(sources.emplace_back(source_at("logs/node1/" + name)), sources);
    for (const std::string& text : split_lines(kTorchrunLog)) {
      const int number = static_cast<int>(lines.size()) + 1;
      lines.push_back({number, log.source_of(text), number, "", text});
    }
  }

  // A character for each line.
  std::string writers() const {
    std::string text;
    for (const Line& line : lines)
      text += line.source->rank ? std::to_string(*line.source->rank) : "-";
    return text;
  }

  std::deque<Source> sources;
  std::vector<Line> lines;
};

TEST_F(TorchrunLog, GivesEachRankItsOwnLinesAndLeavesTorchrunsToTheNode) {
  read("torchrun.log");
  EXPECT_EQ(writers(), "233223322-------------");
  EXPECT_EQ(lines[2].source->path, "logs/node1/torchrun.log");
}

TEST_F(TorchrunLog, IsTheOnlyLogWhoseLinesAreToldApart) {
  read("command.log");
  EXPECT_EQ(writers(), std::string(lines.size(), '-'));
}

TEST_F(TorchrunLog, HasWholeTracebacksWithTheSummaryLast) {
  read("torchrun.log");
  std::vector<std::vector<int>> numbers;
  for (const Traceback& each : tracebacks_in(lines)) {
    numbers.emplace_back();
    for (const Line* line : each.lines) numbers.back().push_back(line->number);
  }
  EXPECT_EQ(numbers, (std::vector<std::vector<int>>{{4, 5, 8}, {19, 20, 21}, {15, 16, 17, 18}}));
  EXPECT_TRUE(is_cpp_frame(lines[6]));
  EXPECT_FALSE(is_cpp_frame(lines[4]));
}

}  // namespace
}  // namespace rankdrill
