// Input for another process, written as fast as that takes it and never waited for. Whoever also
// reads the process's output needs this: it may be printing, and read on only when it has finished.
#pragma once

#include <poll.h>

#include <string>
#include <string_view>

#include "base/files.h"

namespace rankdrill {

class Outbox {
 public:
  Outbox() = default;
  explicit Outbox(Descriptor to) : to_(std::move(to)) {}

  // What a reader that has gone did not take is dropped.
  void add(std::string_view bytes);
  void close_when_sent();

  // To be polled, and then given to `serve`.
  pollfd wish() const { return {.fd = unsent_.empty() ? -1 : to_.get(), .events = POLLOUT}; }
  void serve(const pollfd& polled);

 private:
  void send_some();

  Descriptor to_;
  std::string unsent_;
  bool closing_ = false;
};

}  // namespace rankdrill
