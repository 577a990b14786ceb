// Replaces what is private in a set of logs: the same text always by the same stand-in, and no two
// by one.
#pragma once

#include <map>
#include <memory>
#include <unordered_set>

#include "runner/import/addresses.h"
#include "runner/import/known_names.h"

namespace re2 {
class RE2;
}

namespace rankdrill::importing {

// The trainer's corrections, in any case.
struct Wishes {
  Strings hide;  // Replaced wherever they are, even inside a word.
  Strings keep;  // Left where one of them is the whole of what would be replaced.
};

struct Change {
  Kind kind;
  std::string before;  // Of a secret, no more than its first few characters.
  std::string after;
  std::size_t count = 0;
};

// Show it every log, then name the nodes, and then scrub. Lines are as plain_lines() gives them.
class Scrubber {
 public:
  // A job or a folder may be called by one of `terms`, such as "overflow". That name is replaced,
  // and the word is left wherever else it stands.
  explicit Scrubber(const Wishes& wishes, const Strings& terms = {});

  void study(const Strings& lines);
  // The job's own hosts, which become node0, node1 and so on, as do others numbered like them.
  // Any other is host0, host1 and so on.
  void name_nodes(const Strings& nodes);

  Strings scrub(const Strings& lines);

  // By kind, and the commonest first.
  std::vector<Change> changes() const;

 private:
  std::string without_hidden_words(std::string line);
  void learn(std::string_view text, Kind kind);
  std::string replaced(const std::string& line, const Finds& finds);
  std::string stand_in(std::string_view text, Kind kind);
  Change& change_for(std::string_view text, Kind kind);
  std::string fresh_name(const std::string& stem);
  std::string make_stand_in(const std::string& text, Kind kind);

  std::shared_ptr<const re2::RE2> hidden_;  // Null if there are no such words.
  std::unordered_set<std::string> kept_, terms_, hosts_;
  KnownNames known_;
  AddressBook addresses_;
  std::unordered_set<std::string> taken_;  // Words of the logs that look like stand-ins.
  std::map<std::string, int> next_number_;
  std::map<std::string, Change> changes_;
};

}  // namespace rankdrill::importing
