// What the modelled tools remember on a node, where no job or library needs to see it: whether a
// service is enabled, for instance.
#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "sim/node_paths.h"

namespace rankdrill::admin {

inline fs::path note_file(const std::string& name) {
  return fs::path(node_path::here("/run/modelled")) / name;
}

inline std::optional<std::string> read_note(const std::string& name) {
  return fs::exists(note_file(name)) ? std::optional(read_file(note_file(name))) : std::nullopt;
}

inline void write_note(const std::string& name, const std::string& text) {
  fs::create_directories(note_file(name).parent_path());
  replace_file(note_file(name), text);
}

}  // namespace rankdrill::admin
