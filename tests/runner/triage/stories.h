// Logs that are put together from parts, each with the cause that triage must give.
#pragma once

#include "tests/runner/triage/cases.h"
#include "tests/runner/triage/lines.h"
#include "tests/support/matchers.h"

namespace rankdrill::triage::lines {

struct Story {
  const char* name;
  const char* cause;
  Strings parts;
};

inline void expect_causes(const std::vector<Story>& stories) {
  for (const Story& story : stories) {
    std::string log;
    for (const std::string& part : story.parts) log += part;
    EXPECT_EQ(cause_of(triage_of(log)), story.cause) << story.name << "\n" << log.substr(0, 2000);
  }
}

inline constexpr const char* kBadAccess =
    "RuntimeError: CUDA error: an illegal memory access was encountered\n";

inline std::string at(std::string_view time, std::string_view text) {
  return by(fmt::format("2026-03-{}", time), text);
}

}  // namespace rankdrill::triage::lines
