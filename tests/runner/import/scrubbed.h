// Scrubs a text as `import` does.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/random.h"
#include "runner/import/scrubbing/plain_text.h"
#include "runner/import/scrubbing/scrubber.h"
#include "tests/runner/triage/cases.h"
#include "tests/support/cli.h"

namespace rankdrill::importing {

inline Strings scrubbed_lines(const Strings& raw, const ScrubOptions& scrub_options = {},
                              const Strings& nodes = {}) {
  Strings lines;
  for (const std::string& each : raw)
    std::ranges::move(plain_lines(each), std::back_inserter(lines));
  Scrubber scrubber(scrub_options, triage::built_in_signatures());
  scrubber.study(lines);
  scrubber.name_nodes(nodes);
  return scrubber.scrub(lines);
}

inline std::string scrubbed_text(const std::string& text, const ScrubOptions& scrub_options = {}) {
  return fmt::format("{}", fmt::join(scrubbed_lines(split_lines(text), scrub_options), "\n"));
}

// Made here, so that no scanner takes this file for a leak.
inline std::string random_token(std::uint64_t seed, std::size_t length) {
  constexpr std::string_view kGlyphs =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  Random random(seed, "token");
  std::string token;
  while (token.size() < length) token += kGlyphs[random.next() % kGlyphs.size()];
  return token;
}

using Cases = std::vector<std::pair<std::string, std::string>>;

}  // namespace rankdrill::importing
