#include "runner/workload/event_monitor.h"

#include "runner/launcher/launcher.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <map>

#include "runner/launcher/trace_file.h"
#include "runner/workload/step_handler.h"

namespace rankdrill {
namespace {

// Ranks have deadlines of their own. This is for a job in which even the watchdogs have stopped.
constexpr Milliseconds kSilenceMargin = std::chrono::minutes(2);

class EventMonitor final : public Monitor {
 public:
  explicit EventMonitor(Launcher& launcher) : launcher_(launcher) { launcher.log().announce(); }

  Descriptor connect(int rank) override {
    auto sockets = make_socket_pair();
    Channel& channel = channels_.emplace_back();
    channel.reader.emplace(launcher_.io(), std::move(sockets.first),
                           [this, rank](std::string_view bytes) { on_events(rank, bytes); });
    std::vector<HookRequest> hooks;
    for (const Patch& patch : world_.patches) {
      if (patch.rank == rank) hooks.push_back(patch.hook);
    }
    channel.tell(encode(hooks) + "\n");
    return std::move(sockets.second);
  }

  void on_exit(int rank) override {
    channels_[rank].reader->finish();
    channels_[rank].is_waiting = false;
    if (!state_.ranks[rank].lost) log_exit(rank);
  }

  // Counted in ticks, which do not pass while a hung job is held.
  void on_tick() override {
    const Settings& settings = world_.settings;
    const auto longest = kSilenceMargin + Milliseconds(2 * settings.init_timeout_ms +
                                                       settings.collective_timeout_ms);
    if (++silent_ticks_ * kLauncherTick <= longest) return;
    state_.note_trouble(Outcome::kHung);
    launcher_.stop_after({}, fmt::format("no rank has reported for {} ms", longest.count()));
  }

  void on_change() override {
    for (std::size_t rank = 0; rank < channels_.size(); ++rank) {
      if (!channels_[rank].is_waiting || !may_go_on(state_.ranks[rank])) continue;
      channels_[rank].is_waiting = false;
      channels_[rank].tell("\n");
    }
  }

  void on_pause() override {
    write_traces(launcher_.paths().trace(), traces_, state_.ranks[0].latest.times.label());
  }

  bool sees_trouble() const override {
    return std::ranges::any_of(state_.ranks, &RankState::in_trouble);
  }

 private:
  struct Channel {
    std::string unread;
    bool is_waiting = false;  // For the go-ahead.
    std::optional<StreamReader> reader;

    // It fails only if the rank has died.
    void tell(std::string_view text) {
      send(reader->descriptor(), text.data(), text.size(), MSG_NOSIGNAL);
    }
  };

  void on_events(int rank, std::string_view bytes) {
    Channel& channel = channels_[rank];
    for (const std::string& line : take_lines(channel.unread += bytes)) {
      const std::optional<RankEvent> event = decode_event(line);
      if (!event) continue;  // An edited launch script can write to the socket too.
      state_.note(rank, *event);
      channel.is_waiting = event->kind != RankEvent::kConnected;
      if (!event->trace.phases.empty()) traces_[rank].push_back(event->trace);
      if (event->kind == RankEvent::kStep) steps_.handle(rank);
    }
    silent_ticks_ = 0;
    launcher_.advance();
  }

  // Ranks that have loaded are released together, so that slow loading eats into no deadline. One
  // that is ending stays until the evidence has been taken.
  bool may_go_on(const RankState& rank) const {
    if (rank.ending()) return launcher_.has_evidence() && !launcher_.is_held();
    if (rank.last_event == RankEvent::kStep) return !launcher_.pauses_after(rank.latest.step);
    return std::ranges::all_of(state_.ranks,
                               [](const RankState& each) { return each.last_event || each.exit; });
  }

  // Also sums the node up, if this was the last of its ranks.
  void log_exit(int rank) {
    LauncherLog& log = launcher_.log();
    const Node& node = world_.node_of(rank);
    NodeExits& exits = exits_[node.index];
    if (const ExitStatus status = state_.ranks[rank].exit.value(); !status.ok()) {
      log.about_rank(rank, "ERROR", fmt::format("rank {} ended with {}", rank, status.text()));
      exits.first_failure = exits.first_failure.value_or(rank);
    }
    if (++exits.count < world_.layout.gpus_per_node) return;

    log.about_rank(rank, exits.first_failure ? "ERROR" : "INFO",
                   fmt::format("summary of {}: {}", node.name,
                               exits.first_failure
                                   ? fmt::format("the first rank here to end badly was rank {}",
                                                 *exits.first_failure)
                                   : "every rank succeeded"));
    for (int local = 0; local < world_.layout.gpus_per_node; ++local) {
      const int each = node.first_rank + local;
      log.about_rank(
          each, "INFO",
          fmt::format("  rank {} (local rank {}): {}", each, local, state_.ranks[each].end_text()));
    }
  }

  struct NodeExits {
    int count = 0;
    std::optional<int> first_failure;
  };

  Launcher& launcher_;
  const Cluster& cluster_ = launcher_.cluster();
  const World& world_ = cluster_.world();
  JobState& state_ = launcher_.state();
  StepHandler steps_{launcher_, [this](int rank) { launcher_.signal(rank, SIGKILL); }};
  std::deque<Channel> channels_;
  std::map<int, NodeExits> exits_;
  Traces traces_;
  int silent_ticks_ = 0;
};

}  // namespace

std::unique_ptr<Monitor> make_event_monitor(Launcher& launcher) {
  return std::make_unique<EventMonitor>(launcher);
}

}  // namespace rankdrill
