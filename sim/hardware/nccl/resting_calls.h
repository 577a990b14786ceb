// NCCL waits by spinning on these calls, which suits a core for each rank. Here ranks outnumber
// cores, and a spinning rank starves the peer that it waits for. libnccl alone gets these versions:
// the results are the same, but an idle caller sleeps until there is something for it.
#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <ctime>

namespace rankdrill::vgpu {

int resting_yield();
ssize_t resting_recv(int fd, void* data, size_t size, int flags);
ssize_t resting_send(int fd, const void* data, size_t size, int flags);
int resting_accept(int fd, sockaddr* address, socklen_t* size);
int resting_poll(pollfd* fds, nfds_t count, int timeout_ms);
// NCCL waits for its own threads a microsecond at a time. Any longer sleep is left as it is.
int resting_usleep(useconds_t microseconds);
int resting_nanosleep(const timespec* time, timespec* left);

// For work that is none of those calls, so that the thread is not taken to be idle.
void note_work();

// While there is one, NCCL's service threads look more often at whether they are to stop.
class FastPolling {
 public:
  FastPolling();
  ~FastPolling();
  FastPolling(const FastPolling&) = delete;
  FastPolling& operator=(const FastPolling&) = delete;
};

}  // namespace rankdrill::vgpu
