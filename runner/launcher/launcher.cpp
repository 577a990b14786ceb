#include "runner/launcher/launcher.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <csignal>
#include <utility>

#include "runner/launcher/trace_file.h"
#include "runner/process/interrupt.h"

namespace rankdrill {
namespace {

using namespace std::chrono_literals;

constexpr auto kTermToKill = 3s;
// Ranks that wait for the same thing time out together. One that has not by now is not going to.
constexpr auto kTimeToSettle = 500ms;
constexpr auto kTimeForASignal = 5s;

// Each process takes four descriptors, and the usual soft limit is 1024.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &limit);
}

void after(asio::steady_timer& timer, Milliseconds delay, std::function<void()> action) {
  timer.expires_after(delay);
  timer.async_wait([action = std::move(action)](AsioError error) {
    if (!error) action();
  });
}

}  // namespace

Launcher::Launcher(Cluster& cluster, Capabilities offers, JobLaunch launch, RunPaths paths,
                   OnProgress on_progress)
    : cluster_(cluster),
      offers_(offers),
      launch_(std::move(launch)),
      paths_(std::move(paths)),
      on_progress_(std::move(on_progress)),
      log_(cluster, paths_),
      state_{.ranks = std::vector<RankState>(world_.layout.world_size()),
             .ranks_report = offers.has(Capability::kMetrics)} {
  raise_descriptor_limit();
  write_file(paths_.settings(), offers.has(Capability::kSettings) ? world_.settings.to_text() : "");
  create_file(paths_.metrics());
  write_traces(paths_.trace(), {}, "measured");
  monitor_ = launch_.make_monitor(*this);
  for (int process = 0; process < std::ssize(launch_.processes); ++process) start(process);
  if (world_.has_slurm()) batch_job_.emplace(cluster_, paths_);
  tick();
}

// Slurm ends a job that has lost a node, so that one cannot be kept.
bool Launcher::is_held() const {
  return holds_a_hang_ && state_.first_trouble == Outcome::kHung && !stop_ &&
         !(batch_job_ && std::ranges::any_of(state_.ranks, &RankState::lost));
}

void Launcher::run(bool holds_a_hang) {
  holds_a_hang_ = holds_a_hang;
  io_.restart();
  advance();
  run_loop(io_);
  monitor_->on_pause();
  conclude_batch_job();
  cluster_.check_intact();
  log_.copy_kernel_logs();
}

void Launcher::start(int process) {
  throw_if_interrupted();
  const JobProcess& planned = launch_.processes[process];
  const Node& node = world_.node_of(planned.first_rank);
  Running& running = running_.emplace_back(paths_, paths_.logs() / node.name / planned.log_name);
  const Descriptor control = monitor_->connect(process);
  const auto spawn_it = [&](int output) {
    Task task = cluster_.nodes().place(node.index, planned.command);
    task.command.descriptors.insert({{1, output}, {2, output}});
    if (control.get() >= 0) task.command.descriptors[kControlDescriptor] = control.get();
    if (!world_.has_slurm()) return spawn(task.command, task.placement);
    return spawn_task_proxy(task, world_.local_rank(planned.first_rank) / planned.ranks);
  };
  const auto on_output = [this, process, &running](std::string_view bytes) {
    running.log.append(running.unsaved.feed(cluster_.secret_mask(), bytes));
    monitor_->on_output(process, bytes);
  };
  running.child.emplace(io_, spawn_it, on_output,
                        [this, process](ExitStatus status) { on_exit(process, status); });
}

void Launcher::on_exit(int process, ExitStatus status) {
  const JobProcess& ended = launch_.processes[process];
  Running& running = running_[process];
  running.log.append(running.unsaved.finish(cluster_.secret_mask()));
  running.log.finish();
  const bool lost = !cluster_.is_up(world_.node_of(ended.first_rank));
  for (int rank = ended.first_rank; rank < ended.first_rank + ended.ranks; ++rank) {
    state_.ranks[rank].exit = status;
    state_.ranks[rank].lost = lost;
  }
  monitor_->on_exit(process);

  // Nobody hears of an end on a node that is lost, so the others are left to find out.
  const bool ended_well =
      status.ok() &&
      (!state_.ranks_report || state_.ranks[ended.first_rank].last_event == RankEvent::kFinished);
  if (!lost && !ended_well) {
    state_.note_trouble(Outcome::kFailed);
    stop_after(launch_.grace,
               fmt::format("the grace period of {} ms after the job's first failure is over",
                           launch_.grace.count()));
  }
  if (state_.all_exited() && std::ranges::any_of(state_.ranks, &RankState::lost))
    state_.note_trouble(Outcome::kFailed);
  advance();
}

// Slurm's diagnostics are taken last, when it has a record of how the job ended.
void Launcher::conclude_batch_job() {
  if (!batch_job_) return;
  is_held() ? batch_job_->copy_output() : batch_job_->await_end();
  save_diagnostics_of_login_node(cluster_, diagnostics(offers_), paths_);
}

void Launcher::advance() {
  if (batch_job_) batch_job_->copy_output();
  if (!snapshot_ && (state_.all_ending() || monitor_->sees_trouble())) take_evidence();
  monitor_->on_change();
  if (stop_ && stop_->is_due && (has_evidence_ || !snapshot_)) signal_survivors();

  const bool has_settled = state_.all_ending() || Clock::now() - trouble_began_ > kTimeToSettle;
  if (has_evidence_ && (is_held() ? has_settled : state_.all_exited())) io_.stop();
}

void Launcher::take_evidence() {
  trouble_began_ = Clock::now();
  const bool all_connected = std::ranges::all_of(state_.ranks, &RankState::connected);
  snapshot_.emplace(io_, cluster_, diagnostics(offers_), paths_, all_connected, [this] {
    if (is_discarding_) return drop_snapshot();
    has_evidence_ = true;
    // A process that stayed to be examined has had no time to end.
    if (stop_ && stop_->signal == SIGKILL && offers_.has(Capability::kPyTorch))
      schedule({SIGKILL, stop_->reason}, kTermToKill);
    advance();
  });
}

void Launcher::discard_evidence() {
  is_discarding_ = snapshot_.has_value();
  if (std::exchange(has_evidence_, false)) drop_snapshot();
}

// Not at once, because this may be called by the snapshot itself.
void Launcher::drop_snapshot() {
  asio::post(io_, [this] {
    snapshot_.reset();
    is_discarding_ = false;
    advance();
  });
}

bool Launcher::pauses_after(int step) const {
  if (cluster_.has_outages(step)) return true;
  if (!interruption_ || interruption_->step != step) return false;
  if (!awaits_signal_until_) return true;
  // Slurm's signal comes to every rank. After a hangup, the other nodes go on and find out.
  const bool goes_on = interruption_->kind == Interruption::kHangup && state_.first_trouble;
  return !goes_on && Clock::now() < *awaits_signal_until_;
}

void Launcher::cause_outages(int step) {
  log_.copy_kernel_logs();  // While every node can still be asked.
  cluster_.cause_outages(step);
  if (interruption_ && interruption_->step == step && !awaits_signal_until_)
    interrupt(*interruption_);
}

void Launcher::interrupt(const Interruption& interruption) {
  bool sends_a_signal = true;
  if (interruption.kind == Interruption::kHangup) {
    for (int process = 0; process < std::ssize(running_); ++process) {
      if (world_.node_of(launch_.processes[process].first_rank).index == interruption.node)
        signal(process, SIGHUP);
    }
  } else if (batch_job_) {
    sends_a_signal = batch_job_->interrupt(interruption.kind);
  }
  awaits_signal_until_ = Clock::now() + (sends_a_signal ? kTimeForASignal : 0s);
}

// Slurm takes a second or two. Other ranks may have begun the next step, so all wait after it.
void Launcher::enforce_time_limit(int step, const std::string& account) {
  if (interruption_ && interruption_->kind == Interruption::kTimeLimit) return;
  log_.about_rank(0, "INFO", account);
  if (batch_job_) {
    interruption_ = {Interruption::kTimeLimit, step + 1};
    awaits_signal_until_.reset();
  } else {
    state_.note_trouble(Outcome::kFailed);
    stop_after({}, "the scheduler is ending the job");
  }
}

void Launcher::stop_after(Milliseconds delay, std::string reason) {
  if (!stop_) schedule({SIGTERM, std::move(reason)}, delay);
}

void Launcher::schedule(Stop stop, Milliseconds delay) {
  stop_ = std::move(stop);
  after(stop_timer_, delay, [this] {
    stop_->is_due = true;
    advance();
  });
}

void Launcher::signal_survivors() {
  stop_->is_due = false;
  for (std::size_t process = 0; process < running_.size(); ++process) {
    const Child& child = *running_[process].child;
    if (!child.running()) continue;
    const JobProcess& survivor = launch_.processes[process];
    log_.about_rank(
        survivor.first_rank, "WARNING",
        fmt::format("sending {} to {}: {}", stop_->signal == SIGTERM ? "SIGTERM" : "SIGKILL",
                    survivor.title, stop_->reason));
    child.signal(stop_->signal);
  }
  if (stop_->signal == SIGTERM) schedule({SIGKILL, "SIGTERM did not end it"}, kTermToKill);
}

void Launcher::tick() {
  monitor_->on_tick();
  // A proxy would otherwise wait for ever, for a task that the script never started.
  if (batch_job_ && !awaits_signal_until_ && batch_job_->has_ended())
    stop_after(kTimeForASignal, "Slurm's job has ended");
  if (on_progress_) on_progress_(state_);
  advance();
  after(tick_timer_, kLauncherTick, [this] { tick(); });
}

}  // namespace rankdrill
