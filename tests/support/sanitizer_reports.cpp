// Part of every program of a sanitized build, and of no other. A rank's log or an agent's error
// stream may never be read, so all that a sanitizer prints is also sent to a named pipe, which
// tools/sanitize reads. It lies among the helper programs because every node can see those, and a
// pipe takes writes even on a read-only mount.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>

#include "sim/node_paths.h"

namespace {

// These use bare system calls, since the sanitizer that is reporting intercepts libc's.
long open_pipe_in(const char* folder) {
  const long place = syscall(SYS_open, folder, O_PATH | O_CLOEXEC);
  // Without O_NONBLOCK this would wait for a reader.
  return place < 0
             ? place
             : syscall(SYS_openat, place, "sanitizer-reports", O_WRONLY | O_NONBLOCK | O_CLOEXEC);
}

long open_pipe() {
  long pipe = open_pipe_in(RANKDRILL_LIBEXEC);
  if (pipe < 0 && errno == ENOENT) pipe = open_pipe_in(rankdrill::node_path::kPrograms);
  return pipe;
}

// A sanitizer cannot start under a limit on data, as its shadow memory counts. True if there was
// one.
bool lift_data_limit() {
  rlimit limit{};
  syscall(SYS_getrlimit, RLIMIT_DATA, &limit);
  if (limit.rlim_cur == limit.rlim_max) return false;
  limit.rlim_cur = limit.rlim_max;
  syscall(SYS_setrlimit, RLIMIT_DATA, &limit);
  return true;
}

// They are built in, because ranks get a clean environment. A failed assertion aborts, and the
// libraries that have no runtime trap. A limit on each allocation stands in for one on data.
// SIGBUS is how the probe of a truncated libnccl is meant to end.
const char* options() {
  return lift_data_limit() ? "handle_abort=1:handle_sigill=1:handle_sigbus=0:"
                             "max_allocation_size_mb=1024:allocator_may_return_null=1"
                           : "handle_abort=1:handle_sigill=1:handle_sigbus=0";
}

// LeakSanitizer's check at exit tries ptrace in a child. If a signal interrupts its wait for that
// child, or SIGCHLD is ignored, it reads an unset status and warns that ptrace is blocked.
[[gnu::destructor]] void prepare_for_leak_check() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the runtime's names.
extern "C" void __sanitizer_on_print(const char* text) {
  static long pipe = -1;
  if (pipe < 0) pipe = open_pipe();
  // A drill may have used up the descriptors, and the process is about to end anyway.
  for (int spare = 3; pipe < 0 && errno == EMFILE && spare < 8; ++spare) {
    syscall(SYS_close, spare);
    pipe = open_pipe();
  }
  std::size_t size = 0;
  while (text[size] != '\0') ++size;
  syscall(SYS_fcntl, pipe, F_SETFL, 0);
  syscall(SYS_write, pipe, text, size);
}

extern "C" const char* __asan_default_options() { return options(); }
extern "C" const char* __tsan_default_options() { return options(); }
extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1"; }

// NCCL's socket proxy takes its turn through counters that only uninstrumented code reads, so its
// calls of libc look unordered. The last name is that of 2.29 and later.
extern "C" const char* __tsan_default_suppressions() {
  return "race:socketProgress\nrace:ncclNetSocket\nrace:ncclOsSocketProgress\n";
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
