#include "runner/evidence/alike.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "runner/evidence/lines.h"

namespace rankdrill {
namespace {

constexpr std::size_t kFewestToFold = 4;

// A line as its words and the values between them. There is one more of `words` than of `values`.
struct SplitLine {
  const Line* line;
  std::vector<std::string_view> words, values;
};
using SplitLines = std::vector<const SplitLine*>;

SplitLine split_at_values(const Line& line) {
  // A pointer, a UUID or a bus id, an address or a time, and then a plain number.
  static const RE2 value(R"((0x[0-9a-f]+|\b[0-9a-f]{6,}(?:-[0-9a-f]{4,})*\b|\d+(?:[.:]\d+){2,}|)"
                         R"(\d+(?:\.\d+)?(?:e[-+]\d+)?))",
                         RE2::Latin1);
  SplitLine split{&line};
  const std::string_view body = body_of(line);
  const char* next = body.data();
  re2::StringPiece rest(body.data(), body.size());
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, value, &found); next = rest.data()) {
    split.words.emplace_back(next, found.data());
    split.values.emplace_back(found.data(), found.size());
  }
  split.words.emplace_back(rest.data(), rest.size());
  return split;
}

// The spaces that line a table's columns up are no part of it.
std::string shape_of(const SplitLine& split) {
  std::string shape = fmt::to_string(fmt::join(split.words, "\n"));
  std::erase(shape, ' ');
  return shape;
}

std::optional<double> number_in(std::string_view value) {
  return value.starts_with("0x") ? std::nullopt : to_real(value);
}

// The values of one field, from the least. Empty unless all are numbers.
std::vector<std::pair<double, std::string_view>> numbers_at(const SplitLines& group,
                                                            std::size_t field) {
  std::vector<std::pair<double, std::string_view>> numbers;
  for (const SplitLine* each : group) {
    const std::optional<double> number = number_in(each->values[field]);
    if (!number) return {};
    numbers.emplace_back(*number, each->values[field]);
  }
  std::ranges::sort(numbers);
  return numbers;
}

bool is_most_of(const SplitLines& group, std::size_t count) {
  return 4 * count >= 3 * group.size();
}

bool is_within(double factor, double a, double b) { return a <= factor * b && b <= factor * a; }

// Memory and time vary a little between healthy ranks. A sequence number or a size does not.
bool is_only_jitter(const SplitLine& line, std::size_t field, std::string_view usual) {
  const std::string_view after = line.words[field + 1];
  const std::optional<double> own = number_in(line.values[field]);
  return (after.starts_with(" MiB") || after.starts_with(" ms")) && own &&
         is_within(1.25, *own, number_in(usual).value_or(0));
}

// A line is odd if most have one value and it has another, or if most have much the same number
// and its own is far from that. A field that differs all round, such as the rank, makes none odd.
void note_odd_ones(const SplitLines& group, std::size_t field, std::set<const SplitLine*>& odd) {
  std::map<std::string_view, std::size_t> counts;
  for (const SplitLine* each : group) ++counts[each->values[field]];
  const auto& [usual, count] =
      *std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
  if (is_most_of(group, count)) {
    for (const SplitLine* each : group) {
      if (each->values[field] != usual && !is_only_jitter(*each, field, usual)) odd.insert(each);
    }
    return;
  }
  const auto numbers = numbers_at(group, field);
  if (numbers.empty()) return;
  const double median = numbers[numbers.size() / 2].first;
  const auto is_near = [&](const auto& each) { return is_within(1.5, each.first, median); };
  if (!is_most_of(group, std::ranges::count_if(numbers, is_near))) return;
  for (const SplitLine* each : group) {
    if (!is_within(3, number_in(each->values[field]).value(), median)) odd.insert(each);
  }
}

std::string text_of(const SplitLines& group) {
  const SplitLine& first = *group.front();
  std::string text(first.words.front());
  for (std::size_t field = 0; field < first.values.size(); ++field) {
    const auto agrees = [&](const SplitLine* each) {
      return each->values[field] == first.values[field];
    };
    if (std::ranges::all_of(group, agrees)) {
      text += first.values[field];
    } else if (const auto numbers = numbers_at(group, field); !numbers.empty()) {
      text += fmt::format("{{{}..{}}}", numbers.front().second, numbers.back().second);
    } else {
      text += "{…}";
    }
    text += first.words[field + 1];
  }
  return text;
}

// "0-6,8-15", or nothing if that would be too long for a column.
std::optional<std::string> as_ranges(const std::set<int>& numbers) {
  constexpr std::size_t kMostRanges = 3;
  std::vector<std::pair<int, int>> ranges;
  for (const int number : numbers) {
    if (ranges.empty() || ranges.back().second + 1 != number) ranges.emplace_back(number, number);
    ranges.back().second = number;
  }
  if (ranges.size() > kMostRanges) return std::nullopt;
  Strings texts;
  for (const auto& [from, to] : ranges)
    texts.push_back(from == to ? std::to_string(from) : fmt::format("{}-{}", from, to));
  return fmt::to_string(fmt::join(texts, ","));
}

// Nodes are written as Slurm writes them.
std::string label_of(const SplitLines& group) {
  static const RE2 numbered_node(R"(node(0|[1-9]\d*))");
  const Source& first = *group.front()->line->source;
  std::set<int> numbers;
  for (const SplitLine* each : group) {
    const Source& source = *each->line->source;
    int number = source.rank.value_or(0);
    if (source.rank || RE2::FullMatch(source.node, numbered_node, &number)) numbers.insert(number);
  }
  const auto ranges = numbers.size() == group.size() ? as_ranges(numbers) : std::nullopt;
  if (first.rank) return ranges ? "ranks " + *ranges : counted(group.size(), "rank");
  const std::string nodes =
      ranges ? fmt::format("node[{}]", *ranges) : counted(group.size(), "node");
  return nodes + source_name(first).substr(first.node.size());
}

void add_folded(const SplitLines& group, std::vector<AlikeLines>& folded) {
  if (group.size() < kFewestToFold) {
    for (const SplitLine* each : group) {
      const Line& line = *each->line;
      folded.push_back({{&line}, source_name(*line.source), std::string(body_of(line))});
    }
    return;
  }
  for (std::size_t field = 0; field < group.front()->values.size(); ++field) {
    std::set<const SplitLine*> odd;
    note_odd_ones(group, field, odd);
    if (odd.empty()) continue;
    SplitLines usual_lines;
    SplitLines odd_lines;
    for (const SplitLine* each : group)
      (odd.contains(each) ? odd_lines : usual_lines).push_back(each);
    add_folded(usual_lines, folded);
    return add_folded(odd_lines, folded);
  }
  AlikeLines& alike = folded.emplace_back(AlikeLines{{}, label_of(group), text_of(group)});
  for (const SplitLine* each : group) alike.lines.push_back(each->line);
}

}  // namespace

bool is_worth_folding(const Evidence& evidence) {
  constexpr std::size_t kMostNodes = 4;
  constexpr std::size_t kMostRanks = 8;
  std::set<std::string_view> nodes;
  std::set<int> ranks;
  for (const Line& line : evidence.lines()) {
    if (!line.source->node.empty()) nodes.insert(line.source->node);
    if (line.source->rank) ranks.insert(*line.source->rank);
  }
  return nodes.size() > kMostNodes || ranks.size() > kMostRanks;
}

std::vector<AlikeLines> fold_alike(const std::vector<const Line*>& lines) {
  std::vector<SplitLine> split;
  split.reserve(lines.size());
  // By a kind of file and a shape, and then by a rank or a node, or else by its turn.
  std::map<std::pair<std::string, std::string>, int> turns;
  std::map<std::pair<std::string, int>, SplitLines> groups;
  for (const Line* line : lines) {
    const Source& source = *line->source;
    const SplitLine& each = split.emplace_back(split_at_values(*line));
    const std::string kind = fmt::format("{}\n{}", source.rank ? "" : source.name, shape_of(each));
    groups[{kind, turns[{kind, source_name(source)}]++}].push_back(&each);
  }
  std::vector<AlikeLines> folded;
  for (const auto& [key, group] : groups) add_folded(group, folded);
  std::ranges::sort(folded, {}, [](const AlikeLines& each) { return each.lines.front()->number; });
  return folded;
}

}  // namespace rankdrill
