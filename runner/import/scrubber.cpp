#include "runner/import/scrubber.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "runner/cluster/interrupt.h"
#include "runner/import/host_lists.h"
#include "runner/import/patterns.h"
#include "runner/import/secrets.h"
#include "runner/import/vocabulary.h"

namespace rankdrill::importing {
namespace {

// The same length, with blanks for each "\n" of a quoted traceback, which would otherwise be the
// start of the next word. In a path of Windows, it is.
std::string with_breaks_blanked(std::string line) {
  static const RE2 of_windows(R"((?:\b[A-Z]:|%[A-Z_]{3,}%)\\+[A-Za-z]{3}|)"
                              R"((?:^|[\s"'=(])(?:\\\\[\w.-]{2,}\\|\\{4}[\w.-]{2,}\\\\)\w)");
  static const RE2 line_break(R"(\\[nrt])");
  if (line.find('\\') != std::string::npos && !RE2::PartialMatch(line, of_windows))
    RE2::GlobalReplace(&line, line_break, "  ");
  return line;
}

// Calls `use` with each line of one file, and what its own wording shows to be private.
template <class Use>
void for_each_line(const Strings& lines, Use use) {
  PemBlocks blocks;
  for (const std::string& line : lines) {
    throw_if_interrupted();
    const std::string text = with_breaks_blanked(line);
    Finds finds(text);
    blocks.find(finds);
    find_by_pattern(finds);
    use(line, finds);
  }
}

std::string with_each(char old, char fresh, std::string text) {
  std::ranges::replace(text, old, fresh);
  return text;
}

// Whether it can be replaced wherever it stands.
bool is_distinctive(std::string_view text, Kind kind) {
  const bool has_digit = text.find_first_of("0123456789") != std::string_view::npos;
  switch (kind) {
    case Kind::kHost:
      return text.size() > 2 || has_digit;
    case Kind::kDomain:
      return text.find('.') != std::string_view::npos;
    case Kind::kUser:
    case Kind::kName:
      return text.size() > 2;
    case Kind::kFolder:
    case Kind::kFile:
      return text.size() > 3 && !is_ordinary(text);
    case Kind::kSecret:
      return text.size() > 5 && !is_commonplace(text);
    default:
      return false;
  }
}

// "acme" of "hpc.acme.co.uk".
std::string organisation_of(const std::string& domain) {
  static const RE2 label(R"((?i)([a-z][\w-]{3,})(?:\.(?:ac|co|com|edu|gov|org))?\.[a-z]+$)");
  std::string name;
  return RE2::PartialMatch(domain, label, &name) && !is_commonplace(name) ? name : "";
}

std::string abbreviated(std::string_view secret) {
  const std::size_t shown = secret.size() >= 20 ? 4 : (secret.size() >= 12 ? 2 : 0);
  return fmt::format("{}… ({})", secret.substr(0, shown), counted(secret.size(), "character"));
}

std::string fit_to_show(std::string_view text, Kind kind) {
  // A URL's query can hold a signature, and what is before an "@" the end of a password.
  static const RE2 query(R"(\?.*)");
  static const RE2 login("^[^?]*@");
  if (kind == Kind::kSecret) return abbreviated(text);
  std::string shown(text);
  if (kind == Kind::kUrl) {
    RE2::Replace(&shown, login, "…@");
    RE2::Replace(&shown, query, "?…");
  }
  return shown;
}

std::string family_of(std::string host) {
  static const RE2 number(R"(\d+)");
  RE2::GlobalReplace(&host, number, "#");
  return host;
}

// "gpu9" before "gpu10".
bool comes_before(const std::string& a, const std::string& b) {
  return std::pair(a.size(), a) < std::pair(b.size(), b);
}

}  // namespace

Scrubber::Scrubber(const Wishes& wishes, const Strings& terms)
    : terms_(terms.begin(), terms.end()) {
  for (const std::string& word : wishes.keep) kept_.insert(lowercase(word));
  Strings words = wishes.hide;
  if (words.empty()) return;
  for (const std::string& word : words) kept_.erase(lowercase(word));
  std::ranges::sort(words, std::greater(), &std::string::size);
  for (std::string& word : words) word = RE2::QuoteMeta(word);
  hidden_ = std::make_shared<const RE2>(fmt::format("(?i)({})", fmt::join(words, "|")), RE2::Quiet);
  if (!hidden_->ok()) throw BadInput("a word to hide must be UTF-8 text");
}

void Scrubber::study(const Strings& lines) {
  static const RE2 like_a_stand_in(
      R"((?i)((?:node|host|site|user|name|dir|file|path|secret|word)\d+)"
      R"(|02(?::[0-9a-f]{2}){5}|0{8}-0{4}-0{4}-0{4}-\d{12}))",
      RE2::Latin1);
  for_each_line(lines, [&](const std::string& /*line*/, const Finds& finds) {
    for (const Find& each : finds.all()) learn(finds.text_of(each), each.kind);
    re2::StringPiece rest(finds.line());
    for (std::string word; RE2::FindAndConsume(&rest, like_a_stand_in, &word);)
      taken_.insert(lowercase(word));
  });
}

void Scrubber::learn(std::string_view text, Kind kind) {
  if (kind == Kind::kAddress) addresses_.avoid(with_each('-', '.', std::string(text)));
  if (kind == Kind::kHostList) {
    for (const std::string& host : hosts_in_list(text)) learn(host, Kind::kHost);
  }
  if (!is_distinctive(text, kind)) return;
  const bool is_one_word =
      std::ranges::all_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
  if (is_one_word && (is_ordinary(text) || terms_.contains(lowercase(text)))) return;
  known_.add(text, kind);
  if (kind == Kind::kHost) hosts_.insert(lowercase(text));
  if (kind == Kind::kDomain) learn(organisation_of(std::string(text)), Kind::kName);
  // The password of "user:password", and the surname of "Anna Schmidt", can also stand alone.
  const std::size_t last = text.rfind(kind == Kind::kSecret ? ':' : ' ');
  if (last != std::string_view::npos && (kind == Kind::kSecret || kind == Kind::kUser))
    learn(text.substr(last + 1), kind);
}

void Scrubber::name_nodes(const Strings& nodes) {
  std::set<std::string, decltype(&comes_before)> hosts(comes_before);
  for (const std::string& node : nodes) {
    Finds finds(node);
    find_in_host(node, finds);
    for (const Find& each : finds.all()) {
      learn(finds.text_of(each), each.kind);
      if (each.kind != Kind::kHost) continue;
      hosts.insert(lowercase(finds.text_of(each)));
      // Even if it is also a word, or its lines would no longer be one node's.
      if (is_distinctive(finds.text_of(each), each.kind))
        known_.add(finds.text_of(each), each.kind);
    }
  }
  std::set<std::string> families;
  for (const std::string& host : hosts) families.insert(family_of(host));
  for (const std::string& host : hosts_) {
    if (families.contains(family_of(host))) hosts.insert(host);
  }
  // As in a run folder, or in logs that have been through here before.
  const bool are_stand_ins = std::ranges::all_of(hosts, [n = 0](const std::string& host) mutable {
    return host == fmt::format("node{}", n++);
  });
  for (const std::string& host : hosts) {
    if (are_stand_ins) kept_.insert(host);
    if (!kept_.contains(host)) changes_[host] = {Kind::kHost, host, fresh_name("node")};
  }
}

Strings Scrubber::scrub(const Strings& lines) {
  Strings scrubbed;
  for_each_line(lines, [&](const std::string& line, Finds& finds) {
    known_.find(finds);
    scrubbed.push_back(without_hidden_words(replaced(line, finds)));
  });
  return scrubbed;
}

std::string Scrubber::replaced(const std::string& line, const Finds& finds) {
  std::string result;
  std::size_t done = 0;
  for (const Find& each : finds.all()) {
    const std::string_view text = std::string_view(line).substr(each.at, each.length);
    result.append(line, done, each.at - done);
    result += stand_in(text, each.kind);
    done = each.end();
  }
  return result.append(line, done);
}

// Last, so that nothing that is kept can shelter one.
std::string Scrubber::without_hidden_words(std::string line) {
  if (!hidden_) return line;
  Finds finds(line);
  re2::StringPiece rest(line);
  for (re2::StringPiece each; RE2::FindAndConsume(&rest, *hidden_, &each);)
    finds.claim({each.data(), each.size()}, Kind::kWord);
  return replaced(line, finds);
}

std::string Scrubber::stand_in(std::string_view text, Kind kind) {
  if (kind == Kind::kKept || kept_.contains(lowercase(text))) return std::string(text);
  if (const Strings hosts = kind == Kind::kHostList ? hosts_in_list(text) : Strings{};
      !hosts.empty()) {
    Strings names;
    names.reserve(hosts.size());
    for (const std::string& host : hosts) names.push_back(stand_in(host, Kind::kHost));
    return names == hosts ? std::string(text) : list_of_hosts(names);
  }
  Change& change = change_for(text, known_.kind_of(text).value_or(kind));
  ++change.count;
  return change.after;
}

Change& Scrubber::change_for(std::string_view text, Kind kind) {
  const bool has_case = kind == Kind::kSecret || kind == Kind::kUrl;
  const std::string key = has_case ? std::string(text) : lowercase(text);
  if (const auto known = changes_.find(key); known != changes_.end()) return known->second;
  return changes_[key] = {kind, fit_to_show(text, kind), make_stand_in(key, kind)};
}

std::string Scrubber::fresh_name(const std::string& stem) {
  while (true) {
    const unsigned n = next_number_[stem]++;
    std::string name = stem == "mac"    ? fmt::format("02:00:00:{:02x}:{:02x}:{:02x}", n >> 16U,
                                                      (n >> 8U) & 0xffU, n & 0xffU)
                       : stem == "uuid" ? fmt::format("00000000-0000-0000-0000-{:012}", n)
                                        : fmt::format("{}{}", stem, n);
    if (!taken_.contains(name)) return name;
  }
}

std::string Scrubber::make_stand_in(const std::string& text, Kind kind) {
  switch (kind) {
    case Kind::kAddress:
      if (text.find('-') == std::string::npos) return addresses_.stand_in(text);
      return with_each('.', '-', addresses_.stand_in(with_each('-', '.', text)));
    case Kind::kDomain:
      return fresh_name("site") + ".example";
    case Kind::kHostList:
      return fresh_name("host");
    case Kind::kFolder:
      return fresh_name("dir");
    case Kind::kUrl:
      return fresh_name("path");
    default:
      return fresh_name(name_of(kind));
  }
}

std::vector<Change> Scrubber::changes() const {
  std::vector<Change> all;
  for (const auto& [key, change] : changes_) {
    if (change.count > 0) all.push_back(change);
  }
  std::ranges::stable_sort(all, [](const Change& a, const Change& b) {
    return std::tie(a.kind, b.count) < std::tie(b.kind, a.count);
  });
  return all;
}

}  // namespace rankdrill::importing
