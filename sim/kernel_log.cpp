#include "sim/kernel_log.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/clock.h"
#include "base/files.h"
#include "sim/node_paths.h"

namespace rankdrill {

std::string kernel_line(std::string_view text) {
  return fmt::format("[{}] [staged] {}\n", timestamp(), text);
}

void stage_kernel_lines(const Strings& lines) {
  // Only a node has a launch script. The log itself is no sign, since a host has one at that path.
  if (!fs::exists(node_path::here(node_path::kLaunchScript))) return;
  std::string text;
  for (const std::string& line : lines) text += kernel_line(line);
  write_all(open_file(node_path::here(node_path::kKernelLog), O_WRONLY | O_APPEND | O_CREAT).get(),
            text, node_path::kKernelLog);
}

}  // namespace rankdrill
