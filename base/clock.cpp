#include "base/clock.h"

#include <fmt/chrono.h>

#include <cctype>

namespace rankdrill {

std::int64_t epoch_ms() {
  return std::chrono::duration_cast<Milliseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

std::string timestamp() {
  const std::int64_t milliseconds = epoch_ms();
  return fmt::format("{:%F %T}.{:03}", fmt::gmtime(std::time_t{milliseconds / 1000}),
                     milliseconds % 1000);
}

std::string_view timestamp_of(std::string_view line) {
  constexpr std::string_view kShape = "[0000-00-00 00:00:00.000]";
  if (line.size() < kShape.size()) return {};
  for (std::size_t i = 0; i < kShape.size(); ++i) {
    const bool digit = std::isdigit(static_cast<unsigned char>(line[i])) != 0;
    if (kShape[i] == '0' ? !digit : line[i] != kShape[i]) return {};
  }
  return line.substr(1, kShape.size() - 2);
}

}  // namespace rankdrill
