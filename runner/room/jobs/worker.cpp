#include "runner/room/jobs/worker.h"

#include "runner/process/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <list>

#include "base/spelling.h"
#include "runner/attempt/fix_result.h"
#include "runner/catalogue/scenario.h"
#include "runner/process/interrupt.h"
#include "runner/run/live_cluster.h"
#include "runner/run/summary.h"

namespace rankdrill::room {
namespace {

void send_to_server(const Json& message) {
  write_all(STDOUT_FILENO, to_text(message) + "\n", "a message to the server");
}

// A torchrun that has failed does not tell the launcher which of its ranks did.
std::string ending_of(const World& world, const RankState& rank) {
  if (rank.lost) return "lost";
  if (!rank.exit) return "hung";
  if (rank.exit->ok()) return "finished";
  return world.job_offers(Capability::kPyTorch) ? "ended" : "failed";
}

std::string end_text_of(const World& world, const RankState& rank) {
  const bool is_torchruns = world.job_offers(Capability::kPyTorch) && !rank.lost;
  return (is_torchruns ? "its node's torchrun: " : "") + rank.end_text();
}

OnProgress progress_reports(const World& world) {
  return [&world, ticks = 0](const JobState& state) mutable {
    if (ticks++ % 2 == 0) send_to_server({{"ranks", ranks_json(world, state, false)}});
  };
}

// Runs the learners' commands on the live nodes, until the server ends this process.
class CommandServer {
 public:
  CommandServer(LiveCluster& cluster, const RunResult& result)
      : cluster_(cluster), result_(result) {}

  void serve() {
    const StreamReader reader(io_,
                              Descriptor(checked(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "dup")),
                              [this](std::string_view bytes) {
                                for (const std::string& line : take_lines(unread_ += bytes)) {
                                  const Json message = Json::parse(line);
                                  start(message.at("call"), message.at("command").get<ToolCall>());
                                }
                              });
    run_loop(io_);
  }

 private:
  void start(int number, const ToolCall& call) {
    constexpr std::size_t kMostOutput = 64U << 10U;
    const std::string script = call.script(result_, number);
    const auto answer = [=](const std::string& text) {
      send_to_server(
          {{"call", number}, {"output", fmt::format("[{}] $ {}\n{}", timestamp(), script, text)}});
    };
    const Node& node = find_named("node", call.node, result_.world.nodes, &Node::name);
    if (!cluster_.is_up(node)) return answer(fmt::format("({} does not answer)\n", node.name));
    const Tool tool = call.check(result_.platform, result_.world);
    if (tool.needs_communicator && !std::ranges::all_of(result_.state.ranks, &RankState::connected))
      return answer("(not asked: not every rank is known to have a communicator)\n");

    std::vector<Task> tasks;
    if (const Node& peer = call.peer(result_.world); tool.needs_server && cluster_.is_up(peer)) {
      tasks.push_back(cluster_.task(peer, call.server_script(result_.world, number)));
      tasks.back().on_exit = [](ExitStatus /*status*/, const std::string& /*output*/) {};
    }
    Task task = cluster_.task(node, "exec timeout -s INT -k 1 5 sh -c " + shell_quoted(script));
    task.on_exit = [=](ExitStatus status, const std::string& output) {
      answer(output.substr(0, kMostOutput) +
             (status.ok() ? "" : fmt::format("({})\n", status.text())));
    };
    tasks.push_back(std::move(task));
    // A pool's handlers are still on the loop when it says that it has finished.
    const auto slot = pools_.emplace(pools_.end());
    slot->emplace(io_, std::move(tasks), PoolLimits{1, std::chrono::seconds(10)},
                  [this, slot] { asio::post(io_, [this, slot] { pools_.erase(slot); }); });
  }

  LiveCluster& cluster_;
  const RunResult& result_;
  asio::io_context io_;
  std::string unread_;
  std::list<std::optional<CommandPool>> pools_;
};

std::string answer_held_by(const RunSetup& setup) {
  return setup.held_answers != nullptr ? setup.held_answers->take(RunPaths{setup.folder}.answer())
                                       : "";
}

void run_first(const Plan& plan, const RunSetup& setup) {
  LiveCluster cluster(plan, setup);
  const RunResult result = cluster.run(setup);
  const bool live = result.reproduced() && setup.platform.cluster->keeps_nodes();
  send_to_server({{"result", JobResult{.ran = true,
                                       .lines = result.evidence.lines().size(),
                                       .reproduced = result.reproduced(),
                                       .live = live,
                                       .answer = answer_held_by(setup)}}});
  if (live) CommandServer(cluster, result).serve();
}

void run_job(const JobRequest& request) {
  const Layout layout{request.nodes, request.gpus_per_node, 0, request.fabric, request.scheduler};
  const Plan whole =
      Scenario(request.source, "a drill", layout, Scenario::kNoVariant)
          .plan(request.incident.seed, layout, request.level, request.platform.workload->profile());
  const Plan& plan = request.incident.second_stage ? *whole.next : whole;
  const Changes changes = changes_of(plan, request.run);
  const World world = changed_world(plan, changes);
  request.platform.check_memory(world);
  HeldAnswers held;
  const RunSetup setup{.platform = request.platform,
                       .folder = request.folder,
                       .on_progress = progress_reports(world),
                       .held_answers = request.hands_over_answer ? &held : nullptr};
  if (changes.empty()) return run_first(plan, setup);

  const RunResult result = run_plan(plan, changes, setup);
  JobResult job_result{
      .ran = true, .lines = result.evidence.lines().size(), .answer = answer_held_by(setup)};
  if (changes.fix != nullptr) job_result.fix_result = result_of_fix(plan, *changes.fix, result);
  send_to_server({{"result", job_result}});
}

}  // namespace

Json ranks_json(const World& world, const JobState& state, bool is_over) {
  Json ranks = Json::array();
  for (const RankState& each : state.ranks) {
    const int rank = static_cast<int>(ranks.size());
    const bool has_ended = each.exit || is_over;
    ranks.push_back({{"rank", rank},
                     {"node", world.node_of(rank).name},
                     {"state", has_ended ? ending_of(world, each) : activity_of(each)},
                     {"step", each.latest.step},
                     {"loss", each.latest.step > 0 ? Json(each.latest.loss) : Json()},
                     {"ended", has_ended ? end_text_of(world, each) : ""}});
  }
  return ranks;
}

int run_worker() {
  prctl(PR_SET_NAME, "rankdrill");
  try {
    run_job(Json::parse(read_all(Descriptor(kRequestDescriptor).get(), "the job request"))
                .get<JobRequest>());
  } catch (const Interrupted&) {
    return kExitDone;
  } catch (const std::exception& error) {
    send_to_server({{"result", JobResult{.detail = error.what()}}});
  }
  return kExitDone;
}

}  // namespace rankdrill::room
