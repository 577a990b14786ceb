// Preloaded into Slurm's daemons, and into no job. It replaces three functions of the C library,
// for what slurm.conf has no setting.
#include <grp.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <ctime>
#include <string_view>

namespace {

// slurmctld's main thread does its periodic work. It wakes once a second to start the jobs that
// have been submitted, and looks at time limits every 30 seconds. Both periods are compiled in.
bool is_in_periodic_work() {
  return std::string_view(program_invocation_short_name) == "slurmctld" && gettid() == getpid();
}

}  // namespace

extern "C" {

// A user namespace that was made without privileges forbids this call, and a daemon that runs as
// root ends if it fails. The nodes have only one group, so there is nothing to set.
int setgroups(std::size_t /*count*/, const gid_t* /*groups*/) noexcept { return 0; }

// With these two it looks at time limits once a second, and 22.05 wakes five times as often. The
// time of day is untouched, and so is every deadline that is compared with it.
int usleep(useconds_t useconds) {
  constexpr long kHaste = 5;
  const long wait = is_in_periodic_work() ? useconds / kHaste : useconds;
  const timespec pause{.tv_sec = wait / 1'000'000, .tv_nsec = wait % 1'000'000 * 1000};
  return nanosleep(&pause, nullptr);
}

double difftime(time_t time1, time_t time0) noexcept {
  constexpr double kHaste = 30;
  return static_cast<double>(time1 - time0) * (is_in_periodic_work() ? kHaste : 1);
}
}
