// The command line of a modelled administrator's tool, and how such a tool complains.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/errors.h"
#include "base/text.h"
#include "runner/node/modelled.h"

namespace rankdrill::admin {

struct Words {
  // Says that the tool is modelled. Throws BadInput for a flag that is not among those `known`.
  Words(std::string_view tool, const Strings& arguments,
        std::initializer_list<std::string_view> known) {
    say_modelled(tool);
    for (const std::string& word : arguments) {
      const bool is_flag = word.starts_with('-');
      if (is_flag && std::ranges::count(known, word) == 0)
        throw BadInput(fmt::format("{}: unrecognized option '{}'", tool, word));
      (is_flag ? flags : operands).push_back(word);
    }
  }

  bool has(std::string_view flag) const { return std::ranges::count(flags, flag) > 0; }
  bool has(std::string_view brief, std::string_view full) const { return has(brief) || has(full); }

  Strings flags, operands;
};

// Prints a line on the standard error, after all that is already printed. Gives `status`.
inline int complain(std::string_view line, int status = 1) {
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", line);
  return status;
}

}  // namespace rankdrill::admin
