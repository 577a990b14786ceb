// Which processes make up one test, and where they meet. nccl-tests learns this from MPI.
#pragma once

#include <string>

#include "base/text.h"

namespace rankdrill::all_reduce {

struct Placement {
  // From HOSTS, or else from srun's variables. With neither, the process is alone. Throws BadInput.
  static Placement from_environment();

  // "node7", or "task 3" where a node may have several.
  std::string name_of(int other) const;

  int process = 0, processes = 1;
  int local_process = 0;  // Among those on this node.
  Strings hosts;          // Process 0 is on the first.
  // Both differ from test to test, so that several can run at once.
  int port = 0;
  std::string id;
};

}  // namespace rankdrill::all_reduce
