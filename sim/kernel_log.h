// A node's kernel log. A sandbox has no kernel of its own, so every line is staged, and says so.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace rankdrill {

// With its time and its newline.
std::string kernel_line(std::string_view text);

// Appends to the log of the node that this process is in. Outside a node it does nothing.
void stage_kernel_lines(const Strings& lines);

}  // namespace rankdrill
