#include "runner/workload/step_handler.h"

#include "runner/launcher/launcher.h"

#include "runner/workload/job_limits.h"

namespace rankdrill {

StepHandler::StepHandler(Launcher& launcher, std::function<void(int)> kill_rank)
    : launcher_(launcher),
      kill_rank_(std::move(kill_rank)),
      metrics_(create_file(launcher.paths().metrics())) {}

void StepHandler::handle(int number) {
  JobState& state = launcher_.state();
  const Cluster& cluster = launcher_.cluster();
  const World& world = cluster.world();
  const RankState& rank = state.ranks[number];
  if (world.job_offers(Capability::kPyTorch)) device_times_.complete(number);
  write_all(metrics_.get(), encode(rank.latest) + "\n", launcher_.paths().metrics().string());
  const int step = rank.latest.step;
  if (launcher_.pauses_after(step) && state.all_reached(step)) launcher_.cause_outages(step);
  if (launcher_.is_stopping() || state.first_trouble) return;

  const Node& node = world.node_of(number);
  if (const auto account = time_overrun(world, rank)) {
    launcher_.enforce_time_limit(step, *account);
  } else if (const auto kill = memory_limit_.overrun(cluster, number, state)) {
    cluster.note_in_kernel_log(node, kill->kernel_lines);
    state.note_trouble(Outcome::kFailed);
    kill_rank_(kill->rank);
  }
}

}  // namespace rankdrill
