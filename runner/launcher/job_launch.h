// What a workload gives the launcher: the processes to start, and a way to see how they get on.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "runner/cluster/cluster.h"

namespace rankdrill {

class Launcher;

inline constexpr Milliseconds kLauncherTick{100};

// One rank, or a command that starts all of a node's ranks.
struct JobProcess {
  int first_rank, ranks;
  std::string title;     // For the launcher's log: "rank 3" or "the command".
  std::string log_name;  // Of its file in the node's folder of logs.
  Command command;       // It is `/bin/sh LAUNCH_SCRIPT ARGUMENT...`.
};

// Follows a job's progress, and brings about the faults that come in the middle of a run. The
// launcher calls it, with a process's place in JobLaunch::processes.
class Monitor {
 public:
  virtual ~Monitor() = default;

  // Before the process starts. It gets what this returns as its kControlDescriptor, if that is
  // open.
  virtual Descriptor connect(int /*process*/) { return {}; }
  virtual void on_output(int /*process*/, std::string_view /*bytes*/) {}
  // The job's state has the exit by now.
  virtual void on_exit(int process) = 0;
  // Once every kLauncherTick.
  virtual void on_tick() = 0;
  // Whenever the job's state may have changed.
  virtual void on_change() {}
  // When the job has ended, or is left hanging.
  virtual void on_pause() = 0;

  // Whether it is time to take the evidence, though some ranks are still at work.
  virtual bool sees_trouble() const = 0;
};

struct JobLaunch {
  std::vector<JobProcess> processes;
  Milliseconds grace;  // That the others get after the first failure.
  std::function<std::unique_ptr<Monitor>(Launcher&)> make_monitor;
};

}  // namespace rankdrill
