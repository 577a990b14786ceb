#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/errors.h"

namespace rankdrill {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_harmless(char32_t code) {
  const auto is_within = [&](char32_t low, char32_t high) { return code >= low && code <= high; };
  const bool is_control = (code < 0x20 && code != '\n' && code != '\t') || is_within(0x7f, 0x9f);
  const bool is_no_character = is_within(0xd800, 0xdfff) || code > 0x10ffff;
  const bool reorders_what_follows = is_within(0x202a, 0x202e) || is_within(0x2066, 0x2069);
  return !is_control && !is_no_character && !reorders_what_follows;
}

// The length of the harmless character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
  // By length. A lower code has a shorter form, which alone is UTF-8.
  constexpr std::array<char32_t, 5> kLowestCode = {0, 0, 0x80, 0x800, 0x10000};
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const std::size_t length = std::countl_one(byte(0));
  if (length == 0) return is_harmless(byte(0)) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = byte(0) & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0U) != 0x80) return 0;
    code = (code << 6U) | (byte(i) & 0x3fU);
  }
  return code >= kLowestCode.at(length) && is_harmless(code) ? length : 0;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return std::ranges::count(kSpace, c) > 0; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

Strings split_words(std::string_view text) {
  Strings words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.substr(0, text.find_first_of(kSpace)));
  }
  return words;
}

Strings split_at(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    parts.emplace_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), parts.back().size() + 1));
  }
  return parts;
}

Strings split_lines(std::string_view text) { return split_at(text, '\n'); }

Strings take_lines(std::string& buffer) {
  const std::size_t whole = buffer.rfind('\n') + 1;
  Strings lines = split_lines(std::string_view(buffer).substr(0, whole));
  buffer.erase(0, whole);
  return lines;
}

std::string format_bytes(std::size_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double value = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (value < 1024) return fmt::format("{:.2f} {}", value, unit);
    value /= 1024;
  }
  return fmt::format("{:.2f} GiB", value);
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string clock_text(double seconds) {
  const long whole = std::lround(seconds);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_quoted(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(".,-_/").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    result += length > 0 ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  return to_number<std::int64_t>(text);
}

std::optional<double> to_real(std::string_view text) { return to_number<double>(text); }

int parse_integer(std::string_view what, std::string_view text, int least, int most) {
  const auto value = to_integer(text);
  if (!value || *value < least || *value > most) {
    throw BadInput(
        fmt::format("{} must be a whole number from {} to {}, not '{}'", what, least, most, text));
  }
  return static_cast<int>(*value);
}

double parse_real(std::string_view what, std::string_view text, double least, double most) {
  const auto value = to_real(text);
  if (!value || std::isnan(*value) || *value < least || *value > most) {
    throw BadInput(
        fmt::format("{} must be a number from {} to {}, not '{}'", what, least, most, text));
  }
  return *value;
}

}  // namespace rankdrill
