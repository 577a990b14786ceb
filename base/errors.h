// The ways a command can stop early. Each has its own exit code; anything else thrown is our bug.
#pragma once

#include <stdexcept>

namespace rankdrill {

enum ExitCode : int {
  kExitDone = 0,
  kExitCheckFailed = 1,
  kExitBadInput = 2,
  kExitCannotRun = 3,
  kExitBug = 70,
};

// The user wrote something wrong. The message names the place and the nearest valid spelling.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The input is fine, but this machine cannot run it. The message says what would.
struct CannotRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace rankdrill
