// How nvidia-smi fails. Like the real program, it prints the message on its standard output.
#pragma once

#include <stdexcept>
#include <string>

namespace rankdrill::smi {

// From the section "Return value" of its manual.
enum class Exit {
  kSuccess = 0,
  kInvalidArgument = 2,
  kNotAvailable = 3,
  kNotFound = 6,
  kDriverNotLoaded = 9,
  kVersionMismatch = 18,  // NVML's own code, which the manual does not list.
  kOtherError = 255,
};

struct Failure : std::runtime_error {
  Failure(Exit status, const std::string& message) : std::runtime_error(message), exit(status) {}

  Exit exit;
};

}  // namespace rankdrill::smi
