// Keeps a failed process as it is, until the launcher has examined the job. Its other threads go
// on waiting for whatever they were, so py-spy and NCCL's RAS show the job still stuck.
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace {

constexpr char kExamined = 'E';  // As in torchrun_monitor.h.

int abort_monitor = -1;
pid_t worker = 0;
std::array<char, 128> abort_event{};

// It would otherwise train on, if the rank that it waited for came after all.
void stop_main_thread() {
  if (gettid() == worker) return;
  std::signal(SIGRTMIN, [](int /*number*/) {
    while (true) pause();
  });
  tgkill(worker, worker, SIGRTMIN);
}

}  // namespace

// It only peeks, because the node's other processes read their own answers from the same socket.
extern "C" void hold_until_examined(int monitor, const char* event) {
  constexpr useconds_t kPauseMicroseconds = 10'000;
  if (send(monitor, event, std::strlen(event), MSG_NOSIGNAL) <= 0) return;
  std::array<char, 256> answers{};
  while (TEMP_FAILURE_RETRY(recv(monitor, answers.data(), answers.size(), MSG_PEEK)) > 0 &&
         std::ranges::count(answers, kExamined) == 0)
    usleep(kPauseMicroseconds);
}

extern "C" void hold_on_abort(int monitor, const char* event) {
  abort_monitor = monitor;
  worker = getpid();
  std::snprintf(abort_event.data(), abort_event.size(), "%s", event);
  std::signal(SIGABRT, [](int number) {
    // A data loader's worker inherits this handler.
    if (getpid() == worker) {
      stop_main_thread();
      hold_until_examined(abort_monitor, abort_event.data());
    }
    std::signal(number, SIG_DFL);
    std::raise(number);
  });
}
