// Messages over a stream of bytes. Both ends are the same build, on the same kind of machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rankdrill::agent {

struct Frame {
  enum Kind : std::uint32_t { kOpen, kData, kClose, kSignal, kWindow };
  Kind kind;
  std::uint32_t channel = 0;
  std::string bytes;

  std::string encoded() const;
};

class FrameReader {
 public:
  // Reads once. False at the end of the stream.
  bool fill_from(int fd);
  std::optional<Frame> next();

 private:
  std::string unread_;
};

}  // namespace rankdrill::agent
