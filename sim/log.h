// The job's own log lines: "[time] [rank 2] WARNING data: ...". NCCL prints its own.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace rankdrill::log {

// Call once, before any thread starts.
void start(int rank);

// Safe on any thread. Each line of `message` gets the prefix.
void write(std::string_view level, std::string_view part, std::string_view message);

template <class... Args>
void info(std::string_view part, fmt::format_string<Args...> format, Args&&... args) {
  write("INFO", part, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(std::string_view part, fmt::format_string<Args...> format, Args&&... args) {
  write("WARNING", part, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(std::string_view part, fmt::format_string<Args...> format, Args&&... args) {
  write("ERROR", part, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace rankdrill::log
