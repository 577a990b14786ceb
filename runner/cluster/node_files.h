// How files get onto a node.
#pragma once

#include <string>

#include "base/files.h"

namespace rankdrill {

// A file or folder of the host's that a node may read, and its path there.
struct HostFile {
  fs::path host;  // If this is empty, the node gets an empty folder of its own there.
  fs::path node;
};

// Where a node's files are written, and where the node will find them. Either may be "".
struct NodeFiles {
  std::string written, seen;

  // Creates the folders that lead to it.
  fs::path file(const std::string& path) const {
    fs::path file = written + path;
    fs::create_directories(file.parent_path());
    return file;
  }
  // The first link to be made at a path stays.
  void link(const std::string& path, const fs::path& target) const {
    if (!fs::is_symlink(file(path))) fs::create_symlink(target, file(path));
  }
};

}  // namespace rankdrill
