#include "sim/comm/peers.h"

#include <cstdlib>

#include "base/errors.h"
#include "base/text.h"

namespace rankdrill {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) throw BadInput(std::string(name) + " is not set");
  return value;
}

int number(const char* name, int least, int most) {
  return parse_integer(name, variable(name), least, most);
}

}  // namespace

Peers Peers::from_environment() {
  const int world_size = number("WORLD_SIZE", 1, 65'536);
  return {.rank = number("RANK", 0, world_size - 1),
          .world_size = world_size,
          .local_rank = number("LOCAL_RANK", 0, world_size - 1),
          .master_addr = variable("MASTER_ADDR"),
          .master_port = number("MASTER_PORT", 1, 65'535)};
}

}  // namespace rankdrill
