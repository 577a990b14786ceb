#include "runner/node/admin/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <getopt.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "base/errors.h"

namespace rankdrill::admin {

Words::Words(const std::string& tool, Strings arguments, std::initializer_list<Option> known) {
  std::string letters;
  std::vector<option> table;
  Strings names;
  for (const Option& each : known) {
    if (each.letter != 0) letters += fmt::format("{}{}", each.letter, each.takes_value ? ":" : "");
    table.push_back({each.name, each.takes_value ? required_argument : no_argument, nullptr, 0});
    names.push_back(fmt::format("--{}", each.name));
  }
  table.push_back({});
  arguments.insert(arguments.begin(), tool);
  std::vector<char*> words;
  words.reserve(arguments.size());
  for (std::string& each : arguments) words.push_back(each.data());

  optind = 0;
  for (;;) {
    int index = 0;
    const int letter = getopt_long(static_cast<int>(words.size()), words.data(), letters.c_str(),
                                   table.data(), &index);
    if (letter < 0) break;
    if (letter == '?')  // It has printed what is wrong.
      throw BadInput(fmt::format("Its options here: {}",
                                 names.empty() ? "none" : fmt::to_string(fmt::join(names, " "))));
    const Option* const given =
        letter == 0 ? known.begin() + index : std::ranges::find(known, letter, &Option::letter);
    options[given->name].emplace_back(given->takes_value ? optarg : "");
  }
  operands.assign(words.begin() + optind, words.end());
}

int complain(std::string_view line, int status) {
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", line);
  return status;
}

}  // namespace rankdrill::admin
