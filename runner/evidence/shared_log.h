// Tells apart the ranks that write to one node's torchrun.log.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string_view>

#include "runner/evidence/evidence.h"

namespace rankdrill {

class SharedLog {
 public:
  // A source for each rank is added to `sources`. Both arguments must outlive this.
  SharedLog(const Source& file, std::deque<Source>& sources) : file_(file), sources_(sources) {}

  // Takes the file's lines in order. One that names no rank, such as torchrun's own, keeps the
  // file's source, as does every line of any other log.
  const Source* source_of(std::string_view line);

 private:
  std::optional<int> rank_in(std::string_view line);

  const Source& file_;
  std::deque<Source>& sources_;
  std::map<int, const Source*> by_rank_;
  std::map<int, int> rank_of_pid_;
  std::optional<int> previous_;
};

}  // namespace rankdrill
