// The logs of a job that is still running, in the order in which they were noticed.
#pragma once

#include <deque>

#include "runner/evidence/shared_log.h"

namespace rankdrill::room {

class LiveLog {
 public:
  explicit LiveLog(fs::path folder) : paths_{std::move(folder)} {}
  LiveLog(const LiveLog&) = delete;
  LiveLog& operator=(const LiveLog&) = delete;

  // Takes in the whole lines that have been added, up to a few MiB in all. The finished run has
  // the rest.
  void refresh();
  const std::vector<Line>& lines() const { return lines_; }
  // Frees them all.
  void clear();

 private:
  struct Tail {
    const Source& source;
    SharedLog writers;
    off_t offset = 0;
    int lines = 0;
    std::string time, unfinished;
  };
  void read_more(Tail& tail);

  RunPaths paths_;
  std::deque<Source> sources_;
  std::deque<Tail> tails_;
  std::vector<Line> lines_;
  std::size_t bytes_ = 0;
};

}  // namespace rankdrill::room
