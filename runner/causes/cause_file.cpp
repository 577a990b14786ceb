#include "runner/causes/cause_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "base/spelling.h"
#include "base/unicode.h"

namespace rankdrill {
namespace {

constexpr int kCauseFormat = 1;

// An answer of one letter or of a number picks an option, so a cause cannot be named like that.
void check_name(std::string_view what, const std::string& name, std::size_t longest) {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '-';
  };
  if (name.size() < 2 || name.size() > longest || !is_letter(name.front()) ||
      !std::ranges::all_of(name, is_allowed)) {
    throw BadInput(fmt::format(
        "{} is 2 to {} lower-case letters, digits and '-', and starts with a letter; '{}' is not",
        what, longest, name));
  }
}

bool flag_in(const Entry& table, const std::string& key) {
  const auto entry = table.find(key);
  return entry && entry->boolean();
}

// Either one text with commas between the phrases, or a list of texts.
Strings read_phrases(const Entry& entry) {
  Strings phrases;
  for (const Entry& item : entry.is_list() ? entry.items() : std::vector{entry})
    std::ranges::move(split_at(item.text(), ','), std::back_inserter(phrases));
  return phrases;
}

CauseNotes read_notes(const Entry& table) {
  constexpr std::size_t kHints = 2;  // A drill has three, and the first is the same for all causes.
  CauseNotes notes{.shows = table["shows"].prose()};
  if (const auto text = table.find("explanation")) notes.explanation = text->prose();
  if (const auto text = table.find("trap")) notes.trap = text->prose();
  for (const Entry& hint : table.items_of("hints")) notes.hints.push_back(hint.prose());
  if (!notes.hints.empty() && notes.hints.size() != kHints)
    table["hints"].fail("a cause has two hints, or none");
  return notes;
}

// A site's file can bring a cause that only triage knew into the catalogue. It then comes later.
const Cause& cause_named_by(const Entry& entry, const CauseGroup& known) {
  const std::string id = entry.text();
  const auto found = std::ranges::find(known.rbegin(), known.rend(), id, &Cause::id);
  if (found != known.rend()) return **found;
  Strings ids;
  for (const Cause* each : known) ids.push_back(each->id);
  entry.fail(unknown_name("cause", id, ids));
}

const Cause& option_named_by(const Entry& entry, const CauseGroup& known) {
  const Cause& cause = cause_named_by(entry, known);
  if (cause.triage_only)
    entry.fail(fmt::format("only triage knows '{}', so a drill cannot offer it", cause.id));
  return cause;
}

CauseGroup options_named_by(const std::vector<Entry>& entries, const CauseGroup& known) {
  CauseGroup group;
  for (const Entry& entry : entries) {
    const Cause& cause = option_named_by(entry, known);
    if (std::ranges::count(group, &cause) > 0)
      entry.fail(fmt::format("'{}' is listed twice", cause.id));
    group.push_back(&cause);
  }
  return group;
}

void link_look_alikes(const Entry& table, const CauseGroup& known, Cause& cause) {
  constexpr std::size_t kSmallestGroup = 3;
  CauseGroup group = options_named_by(table.items_of("look_alikes"), known);
  const auto distant = table.find("distant_look_alike");
  if (group.empty()) {
    if (distant) distant->fail("'distant_look_alike' adds to 'look_alikes', so give those too");
    return;
  }
  if (std::ranges::count(group, &cause) == 0) group.insert(group.begin(), &cause);
  if (group.size() < kSmallestGroup)
    table["look_alikes"].fail("name at least two other causes, so that a drill has three options");
  if (distant) {
    const Cause& other = option_named_by(*distant, known);
    if (std::ranges::count(group, &other) > 0)
      distant->fail(fmt::format("'{}' is already one of the look-alikes", other.id));
    cause.distant_look_alike = &other;
  }
  cause.look_alikes = std::move(group);
}

}  // namespace

void check_cause_id(const std::string& id) { check_name("a cause's id", id, 64); }

void check_title(const std::string& title) {
  constexpr std::size_t kLongest = 80;
  if (count_characters(title) > kLongest || title != printable(title) ||
      title.find('\n') != std::string::npos)
    throw BadInput(fmt::format("a title is one line of up to {} plain characters", kLongest));
}

void check_cause_file(const Entry& root) {
  // The format comes before the keys, because a newer format may have more of them.
  if (const auto format = root.find("format");
      format && format->integer(1, INT32_MAX) != kCauseFormat) {
    format->fail(
        fmt::format("this rankdrill reads format {}; the file needs a newer one", kCauseFormat));
  }
  root.allow_only({"format", "id", "family", "title", "also_called", "look_alikes",
                   "distant_look_alike", "shows", "explanation", "trap", "hints", "finer_causes",
                   "no_fault", "needs_pytorch", "triage_only", "true_of_most_failures", "triage"});
  root["format"];  // Fails if it is absent. A misspelt one has been reported above.
}

Cause read_cause_table(const Entry& table) {
  Cause cause{.family = table["family"].text(),
              .id = table["id"].text(),
              .title = table["title"].prose(),
              .no_fault = flag_in(table, "no_fault"),
              .needs_pytorch = flag_in(table, "needs_pytorch"),
              .triage_only = flag_in(table, "triage_only"),
              .true_of_most_failures = flag_in(table, "true_of_most_failures")};
  table["id"].blame([&] { check_cause_id(cause.id); });
  table["family"].blame([&] { check_name("a family", cause.family, 24); });
  table["title"].blame([&] { check_title(cause.title); });
  if (const auto phrases = table.find("also_called")) cause.also_called = read_phrases(*phrases);
  if (!cause.triage_only) cause.notes = read_notes(table);
  if (const auto advice = table.find("triage")) {
    advice->allow_only({"next", "settles", "explains", "whole_job", "stops_training"});
    read_triage_advice(*advice, cause.advice);
  }
  return cause;
}

void link_cause(const Entry& table, const CauseGroup& known, Cause& cause) {
  link_look_alikes(table, known, cause);
  cause.notes.finer_causes = options_named_by(table.items_of("finer_causes"), known);
  if (const auto advice = table.find("triage")) {
    for (const Entry& other : advice->items_of("explains"))
      cause.advice.explains.push_back(cause_named_by(other, known).id);
  }
}

void read_triage_advice(const Entry& table, TriageAdvice& advice) {
  advice.next = table["next"].text();
  advice.settles = table["settles"].prose();
  if (const auto whole = table.find("whole_job")) advice.is_of_whole_job = whole->boolean();
  if (const auto stops = table.find("stops_training")) advice.stops_training = stops->boolean();
}

}  // namespace rankdrill
