#include "runner/cluster/launcher.h"

#include "runner/cluster/child.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <deque>

#include "runner/cluster/interrupt.h"
#include "runner/cluster/launcher_log.h"
#include "runner/cluster/log_capture.h"
#include "runner/cluster/rank_command.h"
#include "runner/cluster/sandbox/sandbox.h"
#include "runner/cluster/snapshot.h"
#include "runner/cluster/trace_file.h"

namespace rankdrill {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 100ms;
constexpr auto kTermToKill = 3s;
// One command at a time on a node, or `ps` would list the others.
constexpr PoolLimits kSnapshotLimits{.at_once = 1, .each = 20s};
// Ranks have deadlines of their own. This is for a job in which even the watchdogs have stopped.
constexpr auto kSilenceMargin = 2min;

// Each rank takes four descriptors, and the usual soft limit is 1024.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 8192));
  setrlimit(RLIMIT_NOFILE, &limit);
}

class Launcher {
 public:
  Launcher(const World& world, const Platform& platform, const RunPaths& paths,
           const OnProgress& on_progress)
      : world_(world),
        platform_(platform),
        paths_(paths),
        on_progress_(on_progress),
        sandbox_(world, rank_shares(world, platform)),
        log_(world, paths),
        metrics_(create_file(paths.metrics())) {}

  JobState run() {
    write_file(paths_.settings(), world_.settings.to_text());
    for (const Node& node : world_.nodes) create_file(paths_.kernel_log(node.name));
    state_.ranks.resize(world_.layout.world_size());
    for (int rank = 0; rank < world_.layout.world_size(); ++rank) start_rank(rank);
    tick();
    run_loop(io_);
    write_traces(paths_.trace(), traces_, state_.ranks[0].latest.times.label());
    return state_;
  }

 private:
  struct Rank {
    explicit Rank(fs::path log) : log(std::move(log)) {}
    LogCapture log;
    std::string unread_events;
    bool awaits_leave = false;
    std::optional<Reader> control;
    std::optional<Child> child;
  };

  void start_rank(int number) {
    throw_if_interrupted();
    Rank& rank = ranks_.emplace_back(paths_.rank_log(world_.node_of(number).name, number));
    auto sockets = make_socket_pair();
    rank.control.emplace(io_, std::move(sockets.first),
                         [this, number](std::string_view bytes) { on_events(number, bytes); });
    const auto start = [&](int output) {
      Command command = rank_command(world_, platform_, number);
      command.descriptors = {{1, output}, {2, output}, {kControlDescriptor, sockets.second.get()}};
      return spawn(command, sandbox_.inside(number / world_.layout.gpus_per_node));
    };
    rank.child.emplace(
        io_, start, [&rank](std::string_view bytes) { rank.log.append(bytes); },
        [this, number](ExitStatus status) { on_exit(number, status); });
  }

  void on_events(int number, std::string_view bytes) {
    Rank& rank = ranks_[number];
    rank.unread_events += bytes;
    const std::size_t whole_lines = rank.unread_events.rfind('\n') + 1;
    for (const std::string& line : split_lines(rank.unread_events.substr(0, whole_lines))) {
      const RankEvent event = decode_event(line);
      state_.note(number, event);
      if (event.kind == RankEvent::kStep) {
        write_all(metrics_.get(), encode(event.metrics) + "\n", paths_.metrics().string());
      }
      if (!event.trace.phases.empty()) traces_[number].push_back(event.trace);
      rank.awaits_leave = event.kind == RankEvent::kReady || state_.ranks[number].ending();
    }
    rank.unread_events.erase(0, whole_lines);
    silent_ticks_ = 0;
    advance();
  }

  void on_exit(int number, ExitStatus status) {
    Rank& rank = ranks_[number];
    rank.control->finish();
    rank.log.finish();
    rank.awaits_leave = false;
    state_.ranks[number].exit = status;
    log_.note_exit(number, state_);
    if (!status.ok()) {
      state_.note_trouble(Outcome::kFailed);
      stop_survivors_after(
          Milliseconds(world_.settings.grace_ms),
          fmt::format("the grace period of {} ms after the job's first failure is over",
                      world_.settings.grace_ms));
    }
    advance();
  }

  // Does whatever the state of the ranks now allows.
  void advance() {
    if (snapshots_.empty() && std::ranges::any_of(state_.ranks, &RankState::ending))
      take_snapshots();
    const bool snapshot_taken = snapshots_done_ == world_.layout.nodes;
    const bool all_loaded = std::ranges::all_of(
        state_.ranks, [](const RankState& rank) { return rank.last_event || rank.exit; });
    for (std::size_t i = 0; i < ranks_.size(); ++i) {
      if (ranks_[i].awaits_leave && (state_.ranks[i].ending() ? snapshot_taken : all_loaded)) {
        ranks_[i].awaits_leave = false;
        send(ranks_[i].control->descriptor(), "\n", 1, MSG_NOSIGNAL);  // Fails only if it has died.
      }
    }
    const auto running = [](const RankState& rank) { return !rank.exit; };
    if (snapshot_taken && std::ranges::none_of(state_.ranks, running)) io_.stop();
  }

  void take_snapshots() {
    for (std::size_t i = 0; i < world_.nodes.size(); ++i) {
      snapshots_.emplace_back(io_, snapshot_tasks(world_.nodes[i], sandbox_.inside(i), paths_),
                              kSnapshotLimits, [this] {
                                ++snapshots_done_;
                                advance();
                              });
    }
  }

  void stop_survivors_after(Milliseconds delay, std::string reason) {
    if (std::exchange(stopping_, true)) return;
    after(stop_timer_, delay, [this, reason = std::move(reason)] {
      signal_survivors(SIGTERM, "SIGTERM", reason);
      after(stop_timer_, kTermToKill,
            [this] { signal_survivors(SIGKILL, "SIGKILL", "SIGTERM did not end it"); });
    });
  }

  void signal_survivors(int signal, std::string_view name, std::string_view reason) {
    for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
      if (!ranks_[rank].child->running()) continue;
      log_.about_rank(rank, "WARNING",
                      fmt::format("sending {} to rank {}: {}", name, rank, reason));
      ranks_[rank].child->signal(signal);
    }
  }

  void tick() {
    const Settings& settings = world_.settings;
    const auto longest_silence = kSilenceMargin + Milliseconds(2 * settings.init_timeout_ms +
                                                               settings.collective_timeout_ms);
    if (++silent_ticks_ * kTick > longest_silence) {
      state_.note_trouble(Outcome::kHung);
      stop_survivors_after(0ms,
                           fmt::format("no rank has reported for {} ms", longest_silence.count()));
    }
    if (on_progress_) on_progress_(state_);
    after(tick_timer_, kTick, [this] { tick(); });
  }

  static void after(asio::steady_timer& timer, Milliseconds delay, std::function<void()> action) {
    timer.expires_after(delay);
    timer.async_wait([action = std::move(action)](AsioError error) {
      if (!error) action();
    });
  }

  const World& world_;
  const Platform& platform_;
  const RunPaths& paths_;
  const OnProgress& on_progress_;
  Sandbox sandbox_;  // Before the processes in it, so that they are reaped first.
  LauncherLog log_;
  Descriptor metrics_;
  asio::io_context io_;
  asio::steady_timer tick_timer_{io_}, stop_timer_{io_};
  std::deque<Rank> ranks_;
  std::deque<CommandPool> snapshots_;  // One for each node.
  JobState state_;
  Traces traces_;

  int silent_ticks_ = 0;
  int snapshots_done_ = 0;
  bool stopping_ = false;
};

}  // namespace

JobState launch_job(const World& world, const Platform& platform, const RunPaths& paths,
                    const OnProgress& on_progress) {
  check_diagnostic_tools();
  platform.check_room(world);
  raise_descriptor_limit();
  return Launcher(world, platform, paths, on_progress).run();
}

}  // namespace rankdrill
