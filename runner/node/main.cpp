// The programs of a node that no package provides. The name by which it is called picks a tool, and
// under any other name it is a process that is no part of the job.
#include <cstdint>
#include <cstdio>
#include <optional>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "runner/node/model_hub.h"
#include "runner/node/strays.h"
#include "runner/node/tools.h"

int main(int argc, char** argv) {
  using namespace rankdrill;
  try {
    const std::string name = fs::path(argv[0]).filename();
    const Strings arguments(argv + 1, argv + argc);
    const bool is_stray = fs::path(argv[0]).parent_path().string().ends_with(kStrayFolder);
    if (is_stray && arguments.size() == 4 && arguments[0] == "--listen") {
      run_model_hub(parse_integer(arguments[0], arguments[1], 1, 65'535),
                    parse_integer(arguments[2], arguments[3], 0, INT32_MAX));
    } else if (const auto status = is_stray ? std::nullopt : run_tool(name, arguments)) {
      return *status;
    } else {
      run_stray(arguments);
    }
    return kExitDone;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kExitCheckFailed;
  }
}
