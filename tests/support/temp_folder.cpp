#include "tests/support/temp_folder.h"

#include <cstdlib>

namespace rankdrill {

TempFolder::TempFolder() {
  std::string name = fs::temp_directory_path() / "rankdrill-test-XXXXXX";
  checked(mkdtemp(name.data()) != nullptr ? 0 : -1, "mkdtemp");
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace rankdrill
