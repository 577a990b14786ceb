#include "runner/workload/pytorch/torchrun_monitor.h"

#include "runner/launcher/launcher.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <deque>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "runner/launcher/trace_file.h"
#include "runner/workload/step_handler.h"

namespace rankdrill {
namespace {

constexpr Milliseconds kLongestImport = std::chrono::minutes(5);
constexpr char kGoOn = '.', kGoFirst = 'F', kExamined = 'E';

// How fast a job of this many ranks can be going, from 1 on a quiet machine down to 1/8. Ranks that
// are stuck in NCCL spin, so that many runnable threads are taken to be the job's own.
double share_of_a_core(int ranks) {
  std::ifstream load("/proc/loadavg");
  double average = 0;
  double runnable = 1;
  load >> average >> average >> average >> runnable;
  const double usual = ranks + static_cast<double>(std::thread::hardware_concurrency());
  return std::clamp(usual / std::max(runnable, 1.0), 0.125, 1.0);
}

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

  // Time is counted in ticks, which do not pass while a hung job is held.
  void on_tick() override {
    silence_ += kLauncherTick * share_of_a_core(world_.layout.world_size());
    for (const int rank : std::exchange(aborted_earlier_, std::exchange(aborted_, {})))
      note_failure(rank);
    if (state_.all_exited()) return;

    // A rendezvous that times out closes its connections, so one that drags is examined meanwhile.
    const Settings& settings = world_.settings;
    if (is_meeting() && silence_ > Milliseconds(settings.init_timeout_ms) / 4)
      rendezvous_drags_ = true;

    // PyTorch puts no limit on the making of a communicator, or on a failed worker's exit.
    const Milliseconds longest =
        all_loaded() ? Milliseconds(3 * settings.init_timeout_ms + settings.collective_timeout_ms)
                     : kLongestImport;
    if (silence_ <= longest || is_silent_ || (state_.first_trouble && !was_examined_)) return;
    is_silent_ = true;
    state_.note_trouble(Outcome::kHung);
    launcher_.log().about_rank(0, "ERROR",
                               fmt::format("no rank has reported for {} ms", longest.count()));
  }

  void on_change() override {
    if (!was_examined_ && launcher_.has_evidence() && !launcher_.is_held() &&
        (state_.first_trouble || state_.all_ending())) {
      was_examined_ = true;
      silence_ = {};
      for (Agent& agent : agents_) ++agent.waiting_for_evidence;  // The one that is not read.
    }
    for (Agent& agent : agents_) {
      if (agent.waiting > 0 && may_go_on(agent)) answer(agent, std::exchange(agent.waiting, 0));
      if (was_examined_) answer(agent, std::exchange(agent.waiting_for_evidence, 0));
    }
    if (is_silent_ && was_examined_) launcher_.stop_after({}, "the job hangs");
  }

  // A torchrun that is killed leaves its workers behind.
  void on_pause() override {
    std::vector<StepMetrics> metrics;
    for (const std::string& line : split_lines(read_file(launcher_.paths().metrics())))
      metrics.push_back(decode_metrics(line));
    write_traces(launcher_.paths().trace(), traces_of_phases(metrics),
                 state_.ranks[0].latest.times.label());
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
    bool is_loaded = false, has_met = false;
    int waiting = 0, waiting_for_evidence = 0;  // How many answers are owed.
  };

  void on_events(Agent& agent, std::string_view bytes) {
    for (const std::string& line : take_lines(agent.unread += bytes)) {
      try {
        on_event(agent, nlohmann::json::parse(line));
      } catch (const nlohmann::json::exception&) {
        continue;  // An edited script can write anything.
      }
    }
    silence_ = {};
    launcher_.advance();
  }

  void on_event(Agent& agent, const nlohmann::json& message) {
    const std::string kind = message.at("kind");
    const int gpus = world_.layout.gpus_per_node;
    if (message.contains("local_rank")) {
      const int local_rank = std::clamp(message.value("local_rank", 0), 0, gpus - 1);
      on_worker_event(agent, agent.first_rank + local_rank, kind, message);
    } else if (kind == "loaded") {
      agent.is_loaded = true;
      ++agent.waiting;
    } else if (kind == "listening") {
      master_listens_ = true;
    } else if (kind == "met") {
      agent.has_met = true;
      ++agent.waiting;
      if (std::exchange(rendezvous_drags_, false) && !state_.first_trouble)
        launcher_.discard_evidence();
    } else if (kind == "failed") {
      // torchrun has ended its workers, if it ever started them.
      for (int local = 0; local < gpus; ++local) note_failure(agent.first_rank + local);
    }
  }

  void on_worker_event(Agent& agent, int rank, const std::string& kind,
                       const nlohmann::json& message) {
    if (kind == "ready") {
      const nlohmann::json& start = message.at("start");
      state_.note(rank,
                  {.kind = RankEvent::kReady, .start = {start.at(0), start.at(1), start.at(2)}});
    } else if (kind == "connected") {
      state_.note(rank, {RankEvent::kConnected});
    } else if (kind == "out-of-memory") {
      RankState& state = state_.ranks[rank];
      for (int use = 0; use < MemoryUse::kKinds; ++use)
        state.memory.bytes[use] =
            message.at("memory").value(MemoryUse::kNames[use], std::int64_t{0});
      state.refused = message.at("refused");
    } else if (kind == "step") {
      ++agent.waiting;
      RankEvent event{RankEvent::kStep, decode_metrics(message.at("metrics").dump())};
      event.metrics.rank = rank;
      state_.note(rank, event);
      steps_.handle(rank);
    } else if (kind == "finished") {
      ++agent.waiting_for_evidence;
      note_end(rank, RankEvent::kFinished);
    } else if (kind == "aborted" && !has_timed_out_) {
      aborted_.push_back(rank);
    } else if (kind == "aborted" || kind == "failed") {
      note_failure(rank);
    }
  }

  void note_end(int rank, RankEvent::Kind kind) {
    state_.note(rank,
                {kind, {.memory = state_.ranks[rank].memory}, {}, state_.ranks[rank].refused});
  }
  void note_failure(int rank) {
    if (state_.ranks[rank].last_event < RankEvent::kFailed)
      note_end(rank, has_timed_out_ ? RankEvent::kTimedOut : RankEvent::kFailed);
  }

  bool all_loaded() const {
    return std::ranges::all_of(agents_, [&](const Agent& agent) {
      return agent.is_loaded || state_.ranks[agent.first_rank].exit;
    });
  }
  bool may_call_master() const { return master_listens_ || state_.ranks.front().ending(); }
  bool is_meeting() const {
    return all_loaded() && may_call_master() && std::ranges::none_of(agents_, &Agent::has_met);
  }

  bool may_go_on(const Agent& agent) const {
    if (!agent.has_met) return all_loaded() && (agent.first_rank == 0 || may_call_master());
    if (state_.first_trouble) return true;
    // The diagnostics of a slow rendezvous would disturb the workers: one of them uses the GPUs.
    if (launcher_.is_discarding_evidence()) return false;
    for (int local = 0; local < world_.layout.gpus_per_node; ++local) {
      if (launcher_.pauses_after(state_.ranks[agent.first_rank + local].latest.step)) return false;
    }
    return true;
  }

  // It fails only if the node's processes have all died.
  void answer(Agent& agent, int count) const {
    const char usual = agent.first_rank == 0 && !agent.has_met ? kGoFirst : kGoOn;
    const std::string bytes(count, was_examined_ ? kExamined : usual);
    if (count > 0) send(agent.reader->descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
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
  // The watchdog's line comes by another way than the abort, and is given a tick to arrive.
  std::vector<int> aborted_, aborted_earlier_;
  std::chrono::duration<double, std::milli> silence_{};
  bool master_listens_ = false, rendezvous_drags_ = false;
  bool has_timed_out_ = false, is_silent_ = false, was_examined_ = false;
};

}  // namespace

std::unique_ptr<Monitor> make_torchrun_monitor(Launcher& launcher) {
  return std::make_unique<TorchrunMonitor>(launcher);
}

}  // namespace rankdrill
