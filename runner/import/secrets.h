// The secrets that something announces: a key, a flag, a header or their own prefix.
#pragma once

#include "runner/import/finds.h"

namespace rankdrill::importing {

void find_secrets(Finds& finds);

// The keys and certificates that take several lines. One is for one file.
class PemBlocks {
 public:
  void find(Finds& finds);

 private:
  int lines_left_ = 0;
};

}  // namespace rankdrill::importing
