// Keeps a process that has called abort() as it is, until the launcher lets it go. Its other
// threads go on waiting for whatever they were, so py-spy and NCCL's RAS show the job still stuck.
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace {

int monitor = -1;
pid_t worker = 0;
std::array<char, 128> event{};

void wait_for_the_launcher(int number) {
  char go_ahead = 0;
  // A data loader's worker inherits this handler.
  if (getpid() == worker && write(monitor, event.data(), std::strlen(event.data())) > 0)
    TEMP_FAILURE_RETRY(read(monitor, &go_ahead, 1));
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

extern "C" void pause_on_abort(int descriptor, const char* line) {
  monitor = descriptor;
  worker = getpid();
  std::snprintf(event.data(), event.size(), "%s", line);
  std::signal(SIGABRT, wait_for_the_launcher);
}
