#include "base/outbox.h"

#include <fcntl.h>
#include <unistd.h>

namespace rankdrill {

void Outbox::add(std::string_view bytes) {
  unsent_ += bytes;
  send_some();
}

void Outbox::close_when_sent() {
  closing_ = true;
  send_some();
}

void Outbox::serve(const pollfd& polled) {
  // A terminal that nothing holds open refuses no write. It only stays full.
  if ((polled.revents & POLLHUP) != 0) unsent_.clear();
  if (polled.revents != 0) send_some();
}

void Outbox::send_some() {
  // A terminal's reading end shares these flags, and expects to find them as it left them.
  const int flags = fcntl(to_.get(), F_GETFL);
  fcntl(to_.get(), F_SETFL, flags | O_NONBLOCK);
  const ssize_t written = TEMP_FAILURE_RETRY(write(to_.get(), unsent_.data(), unsent_.size()));
  if (written >= 0) {
    unsent_.erase(0, written);
  } else if (errno != EAGAIN) {
    unsent_.clear();
  }
  fcntl(to_.get(), F_SETFL, flags);
  if (closing_ && unsent_.empty()) to_.close();
}

}  // namespace rankdrill
