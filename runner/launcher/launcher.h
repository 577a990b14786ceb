// Runs any workload's processes, as a real launcher does. One loop owns them all.
//
// Evidence is taken from every node at the first trouble, or when all the ranks are ending. After
// the first failure the others get a grace period, then SIGTERM, then SIGKILL. No signal is sent
// while evidence is being taken.
//
// Under Slurm, srun starts the processes, and the launcher's children are proxies for them.
#pragma once

#include "runner/process/child.h"

#include <deque>
#include <optional>

#include "runner/files/log_capture.h"
#include "runner/launcher/batch_job.h"
#include "runner/launcher/job.h"
#include "runner/launcher/job_launch.h"
#include "runner/launcher/launcher_log.h"
#include "runner/launcher/snapshot.h"

namespace rankdrill {

class Launcher final : public Job {
 public:
  // Starts the processes. `offers` is the whole platform's, and decides the diagnostics.
  Launcher(Cluster& cluster, Capabilities offers, JobLaunch launch, RunPaths paths,
           OnProgress on_progress);

  bool is_held() const override;
  const JobState& state() const override { return state_; }

  // The rest is for the monitor.
  JobState& state() { return state_; }
  Cluster& cluster() { return cluster_; }
  Capabilities offers() const { return offers_; }
  const RunPaths& paths() const { return paths_; }
  LauncherLog& log() { return log_; }
  asio::io_context& io() { return io_; }

  bool has_evidence() const { return has_evidence_; }
  bool is_discarding_evidence() const { return is_discarding_; }
  bool is_stopping() const { return stop_.has_value(); }

  // Does whatever the job's state now allows.
  void advance();
  // For trouble that has passed. Diagnostics that are running are first left to end.
  void discard_evidence();
  // Whether a rank that has finished this step must wait, for an outage or an interruption.
  bool pauses_after(int step) const;
  // Those that the World has for this step, and any interruption.
  void cause_outages(int step);
  // For a job that has used its allocation in this step. `account` goes into the log.
  void enforce_time_limit(int step, const std::string& account);
  void signal(int process, int number) { running_.at(process).child->signal(number); }
  // Only the first call counts.
  void stop_after(Milliseconds delay, std::string reason);

 private:
  struct Running {
    Running(const RunPaths& paths, const fs::path& file) : log(file, paths.arrivals_of(file)) {}
    LogCapture log;
    MaskedStream unsaved;
    std::optional<Child> child;
  };
  struct Stop {
    int signal;
    std::string reason;
    bool is_due = false;
  };

  void run(bool holds_a_hang) override;
  void start(int process);
  void on_exit(int process, ExitStatus status);
  void interrupt(const Interruption& interruption);
  void conclude_batch_job();
  void take_evidence();
  void drop_snapshot();
  void schedule(Stop stop, Milliseconds delay);
  void signal_survivors();
  void tick();

  Cluster& cluster_;
  const World& world_ = cluster_.world();
  Capabilities offers_;
  JobLaunch launch_;
  RunPaths paths_;
  OnProgress on_progress_;
  LauncherLog log_;
  JobState state_;
  asio::io_context io_;
  asio::steady_timer tick_timer_{io_}, stop_timer_{io_};
  std::unique_ptr<Monitor> monitor_;
  std::deque<Running> running_;
  std::optional<BatchJob> batch_job_;
  std::optional<Interruption> interruption_ = world_.interruption;
  // Once it has happened, the ranks wait until this time for its signal to reach them.
  std::optional<Clock::time_point> awaits_signal_until_;
  std::optional<Snapshot> snapshot_;
  std::optional<Stop> stop_;
  Clock::time_point trouble_began_;
  bool holds_a_hang_ = false, has_evidence_ = false, is_discarding_ = false;
};

}  // namespace rankdrill
