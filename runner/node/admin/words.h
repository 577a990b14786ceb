// The command line of a modelled administrator's tool, and how such a tool complains.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "base/text.h"

namespace rankdrill::admin {

struct Option {
  char letter;  // 0 if it has only a long name.
  const char* name;
  bool takes_value = false;
};

struct Words {
  // Reads the arguments as getopt does. Throws BadInput for an option that is not `known`.
  Words(const std::string& tool, Strings arguments, std::initializer_list<Option> known);

  bool has(const std::string& name) const { return options.contains(name); }

  std::map<std::string, Strings> options;  // By long name, the value of each use.
  Strings operands;
};

// Prints a line on the standard error, after all that is already printed. Gives `status`.
int complain(std::string_view line, int status = 1);

}  // namespace rankdrill::admin
