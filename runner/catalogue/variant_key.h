// A key that a scenario and its variants may both have.
#pragma once

#include <optional>
#include <vector>

#include "runner/files/toml_reader.h"

namespace rankdrill {

// `layers` is a scenario's top level, and then its variant if it has one. The variant's key wins.
inline std::optional<Entry> innermost(const std::vector<Entry>& layers, const char* key) {
  const auto own = layers.back().find(key);
  return own ? own : layers.front().find(key);
}

}  // namespace rankdrill
