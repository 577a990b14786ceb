#include "sim/log.h"

#include <cstdio>

#include "base/clock.h"
#include "base/text.h"

namespace rankdrill::log {
namespace {
int own_rank = 0;
}

void start(int rank) {
  own_rank = rank;
  // NCCL shares stdout and does not flush it, so a killed rank would lose its last lines.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

void write(std::string_view level, std::string_view part, std::string_view message) {
  std::string text;
  for (const std::string& line : split_lines(message)) {
    text += fmt::format("[{}] [rank {}] {} {}: {}\n", timestamp(), own_rank, level, part, line);
  }
  std::fwrite(text.data(), 1, text.size(), stdout);
}

}  // namespace rankdrill::log
