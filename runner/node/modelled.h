// How a tool that stands in for a real one says so.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string_view>

namespace rankdrill {

// On the standard error, so that a script which reads the tool's output does not meet it.
inline void say_modelled(std::string_view tool) {
  fmt::print(stderr, "({} is modelled by rankdrill)\n", tool);
}

}  // namespace rankdrill
