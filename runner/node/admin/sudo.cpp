#include "runner/node/admin/sudo.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "runner/node/admin/words.h"

namespace rankdrill::admin {

int sudo(const Strings& arguments) {
  constexpr auto kHarmless = std::to_array<std::string_view>({"-E", "-H", "-n", "-i", "-s", "--"});
  Strings command;
  bool wants_shell = false;
  for (const std::string& word : arguments) {
    if (command.empty() && std::ranges::count(kHarmless, word) > 0) {
      wants_shell |= word == "-i" || word == "-s";
    } else if (command.empty() && word.starts_with('-')) {
      return complain(fmt::format("sudo: rankdrill does not model the option '{}'", word));
    } else if (const std::size_t equals = word.find('=');
               command.empty() && equals != std::string::npos) {
      setenv(word.substr(0, equals).c_str(), word.substr(equals + 1).c_str(), 1);
    } else {
      command.push_back(word);
    }
  }
  if (command.empty() && !wants_shell)
    return complain("usage: sudo COMMAND. It is modelled by rankdrill, and runs COMMAND as you.");
  if (command.empty()) command = {"bash"};

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const char* const reason = errno == ENOENT ? "command not found" : std::strerror(errno);
  return complain(fmt::format("sudo: {}: {}", command.front(), reason));
}

}  // namespace rankdrill::admin
