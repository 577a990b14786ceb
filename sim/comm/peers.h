// Who this rank is and where it meets the others, from the variables that torchrun would set.
#pragma once

#include <string>

namespace rankdrill {

struct Peers {
  int rank = 0;
  int world_size = 1;
  int local_rank = 0;
  std::string master_addr;
  int master_port = 0;

  // Throws BadInput.
  static Peers from_environment();

  std::string master() const { return master_addr + ":" + std::to_string(master_port); }
};

}  // namespace rankdrill
