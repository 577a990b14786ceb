#include "runner/node/agent/frames.h"

#include <cstring>

#include "base/files.h"

namespace rankdrill::agent {
namespace {

struct Header {
  Frame::Kind kind;
  std::uint32_t channel, size;
};

}  // namespace

std::string Frame::encoded() const {
  const Header header{kind, channel, static_cast<std::uint32_t>(bytes.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + bytes;
}

bool FrameReader::fill_from(int fd) {
  const std::string bytes = read_some(fd);
  unread_ += bytes;
  return !bytes.empty();
}

std::optional<Frame> FrameReader::next() {
  Header header{};
  if (unread_.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, unread_.data(), sizeof header);
  if (unread_.size() < sizeof header + header.size) return std::nullopt;
  Frame frame{header.kind, header.channel, unread_.substr(sizeof header, header.size)};
  unread_.erase(0, sizeof header + header.size);
  return frame;
}

}  // namespace rankdrill::agent
