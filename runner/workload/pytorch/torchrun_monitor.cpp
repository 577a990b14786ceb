#include "runner/workload/pytorch/torchrun_monitor.h"

#include "runner/launcher/launcher.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <nlohmann/json.hpp>

#include "runner/workload/step_handler.h"

namespace rankdrill {
namespace {

constexpr Milliseconds kLongestImport = std::chrono::minutes(5);

class TorchrunMonitor final : public Monitor {
 public:
  explicit TorchrunMonitor(Launcher& launcher) : launcher_(launcher) {
    launcher.log().announce("torchrun for ");
  }

  Descriptor connect(int process) override {
    auto sockets = make_socket_pair();
    Agent& agent = agents_.emplace_back();
    agent.first_rank = process * world_.layout.gpus_per_node;
    agent.reader.emplace(launcher_.io(), std::move(sockets.first),
                         [this, &agent](std::string_view bytes) { on_events(agent, bytes); });
    return std::move(sockets.second);
  }

  // Only its words say why PyTorch's watchdog is about to abort.
  void on_output(int process, std::string_view bytes) override {
    static const RE2 timeout(
        "Watchdog caught collective operation timeout|Operation timed out after");
    for (const std::string& line : take_lines(agents_[process].output += bytes))
      has_timed_out_ = has_timed_out_ || RE2::PartialMatch(line, timeout);
  }

  void on_exit(int process) override {
    Agent& agent = agents_[process];
    agent.reader->finish();
    const RankState& rank = state_.ranks[agent.first_rank];
    if (rank.lost) return;
    const ExitStatus status = rank.exit.value();
    launcher_.log().about_rank(agent.first_rank, status.ok() ? "INFO" : "ERROR",
                               fmt::format("torchrun on {} ended with {}",
                                           world_.node_of(agent.first_rank).name, status.text()));
  }

  // Counted in ticks, which do not pass while a hung job is held.
  void on_tick() override {
    const Settings& settings = world_.settings;
    const Milliseconds silence = ++silent_ticks_ * kLauncherTick;
    if (state_.first_trouble || state_.all_exited()) return;

    // A rendezvous that times out closes its sockets, so one that drags is examined while it lasts.
    if (all_loaded() && !all_started()) {
      rendezvous_drags_ |= silence > Milliseconds(settings.init_timeout_ms) / 4;
    } else if (rendezvous_drags_ && launcher_.has_evidence()) {
      rendezvous_drags_ = false;
      launcher_.discard_evidence();
    }

    // PyTorch puts no limit on the making of a communicator.
    const Milliseconds longest =
        all_loaded() ? Milliseconds(3 * settings.init_timeout_ms + settings.collective_timeout_ms)
                     : kLongestImport;
    if (silence <= longest) return;
    is_silent_ = true;
    state_.note_trouble(Outcome::kHung);
    launcher_.log().about_rank(0, "ERROR",
                               fmt::format("no rank has reported for {} ms", longest.count()));
  }

  void on_change() override {
    const bool is_examined = launcher_.has_evidence() && !launcher_.is_held() &&
                             (!rendezvous_drags_ || state_.first_trouble);
    for (Agent& agent : agents_) {
      if (agent.waiting == 0 || !(agent.is_ending ? is_examined : may_go_on(agent))) continue;
      // Any byte will do for any of them. It fails only if they have all died.
      const std::string go_aheads(std::exchange(agent.waiting, 0), '\n');
      send(agent.reader->descriptor(), go_aheads.data(), go_aheads.size(), MSG_NOSIGNAL);
    }
    if (is_silent_ && is_examined) launcher_.stop_after({}, "the job hangs");
  }

  // A torchrun that is killed leaves its workers behind.
  void on_pause() override {
    if (!launcher_.is_held() && state_.first_trouble)
      cluster_.execute_everywhere([](const Node& /*node*/) { return "end-job"; });
  }

  bool sees_trouble() const override {
    return rendezvous_drags_ || is_silent_ ||
           std::ranges::any_of(state_.ranks, &RankState::in_trouble);
  }

 private:
  // One node's torchrun, with its workers.
  struct Agent {
    int first_rank = 0;
    std::optional<StreamReader> reader;
    std::string unread, output;
    bool is_loaded = false, has_started = false;
    bool is_ending = false;  // One of them stays until the evidence has been taken.
    int waiting = 0;
  };

  void on_events(Agent& agent, std::string_view bytes) {
    for (const std::string& line : take_lines(agent.unread += bytes)) {
      try {
        on_event(agent, nlohmann::json::parse(line));
      } catch (const nlohmann::json::exception&) {
        continue;  // An edited script can write anything.
      }
    }
    silent_ticks_ = 0;
    launcher_.advance();
  }

  void on_event(Agent& agent, const nlohmann::json& message) {
    const std::string kind = message.at("kind");
    const int rank = agent.first_rank +
                     std::clamp(message.value("local_rank", 0), 0, world_.layout.gpus_per_node - 1);
    if (kind != "started" && kind != "ready" && kind != "connected") ++agent.waiting;
    if (kind == "loaded") {
      agent.is_loaded = true;
    } else if (kind == "started") {
      agent.has_started = true;
    } else if (kind == "ready") {
      const nlohmann::json& start = message.at("start");
      state_.note(rank,
                  {.kind = RankEvent::kReady, .start = {start.at(0), start.at(1), start.at(2)}});
    } else if (kind == "connected") {
      state_.note(rank, {RankEvent::kConnected});
    } else if (kind == "step") {
      RankEvent event{RankEvent::kStep, decode_metrics(message.at("metrics").dump())};
      event.metrics.rank = rank;
      state_.note(rank, event);
      steps_.handle(rank);
    } else {
      agent.is_ending = true;
      const auto failure = has_timed_out_ ? RankEvent::kTimedOut : RankEvent::kFailed;
      state_.note(rank, {kind == "finished" ? RankEvent::kFinished : failure,
                         {.memory = state_.ranks[rank].memory}});
    }
  }

  bool all_loaded() const {
    return std::ranges::all_of(agents_, [&](const Agent& agent) {
      return agent.is_loaded || state_.ranks[agent.first_rank].exit;
    });
  }
  bool all_started() const { return std::ranges::all_of(agents_, &Agent::has_started); }

  bool may_go_on(const Agent& agent) const {
    if (!agent.has_started) return all_loaded();
    for (int local = 0; local < world_.layout.gpus_per_node; ++local) {
      if (cluster_.has_outages(state_.ranks[agent.first_rank + local].latest.step)) return false;
    }
    return true;
  }

  void kill_rank(int rank) const {
    cluster_.execute(world_.node_of(rank),
                     fmt::format("exec signal-rank {} {}", world_.local_rank(rank), SIGKILL));
  }

  Launcher& launcher_;
  const Cluster& cluster_ = launcher_.cluster();
  const World& world_ = cluster_.world();
  JobState& state_ = launcher_.state();
  StepHandler steps_{launcher_, [this](int rank) { kill_rank(rank); }};
  std::deque<Agent> agents_;
  int silent_ticks_ = 0;
  bool has_timed_out_ = false, rendezvous_drags_ = false, is_silent_ = false;
};

}  // namespace

std::unique_ptr<Monitor> make_torchrun_monitor(Launcher& launcher) {
  return std::make_unique<TorchrunMonitor>(launcher);
}

}  // namespace rankdrill
