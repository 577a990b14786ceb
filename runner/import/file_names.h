// What a recording calls its files. An original's name may be private, or give the answer away.
#pragma once

#include <set>
#include <string>

#include "base/files.h"

namespace rankdrill::importing {

class FileNames {
 public:
  // A new path such as logs/node1/rank-3-stderr.log, which says no more than whose file it is and
  // of what sort. `node` may be empty.
  fs::path next(const fs::path& original, const std::string& node);

 private:
  std::set<fs::path> given_;
};

}  // namespace rankdrill::importing
