#include "runner/terminal/drill_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/attempt/fix_result.h"
#include "runner/catalogue/adaptation.h"
#include "runner/evidence/findings.h"
#include "runner/process/system_failure.h"
#include "runner/run/repair_check.h"
#include "runner/run/repair_costs.h"
#include "runner/run/work_check.h"

namespace rankdrill {
namespace {

// A full disk, say, ends one run and not the drill.
template <class Run>
auto or_cannot_run(Run run) {
  try {
    return run();
  } catch (const std::system_error& error) {
    throw CannotRun(explain_failure(error));
  }
}

}  // namespace

DrillRunner::DrillRunner(Plan plan, AttemptRules rules, RunSetup setup)
    : plan_(std::move(plan)), setup_(std::move(setup)) {
  results_.push_back(or_cannot_run([&] { return cluster_.emplace(plan_, *setup_).run(*setup_); }));
  if (!setup_->platform.cluster->keeps_nodes()) leave_cluster();
  begin_attempt(rules);
}

DrillRunner::DrillRunner(SavedRun recording, AttemptRules rules, std::function<RunSetup()> setup)
    : plan_(std::move(recording.plan)), make_setup_(std::move(setup)) {
  results_.push_back(std::move(recording.result));
  begin_attempt(rules);
}

void DrillRunner::begin_attempt(AttemptRules rules) {
  translate_addresses(result().evidence.address_map(), plan_);
  // A terminal's clock starts when the questions do.
  attempt_.emplace(plan_, rules).note_job_ran(0);
}

void DrillRunner::run_fix(const Fix& fix) try {
  attempt_->note_fix_result(result_of_fix(plan_, fix, rerun({.fix = &fix})));
} catch (const CannotRun&) {
  attempt_->note_fix_result(FixResult::kCouldNotRun);
  throw;
}

const RunResult& DrillRunner::experiment(std::vector<Assignment> settings) {
  for (Assignment& each : settings) {
    if (each.is_variable()) each.value = result().evidence.address_map().nominal(each.value);
  }
  return rerun({.settings = std::move(settings)});
}

const RunResult& DrillRunner::rerun_in_place() {
  const RunResult& result =
      results_.emplace_back(or_cannot_run([&] { return cluster_.value().run(next_setup()); }));
  if (cluster_->is_touched()) judge_hand_repair();
  return result;
}

RunSetup DrillRunner::next_setup() {
  if (!setup_) setup_ = make_setup_();
  RunSetup setup = *setup_;
  setup.first_folder = setup.answers_folder();
  setup.folder /= fmt::format("reruns/{}", results_.size());
  setup.started = Clock::now();
  return setup;
}

const RunResult& DrillRunner::rerun(const Changes& changes) {
  const World world = changed_world(plan_, changes);
  const RunSetup setup = next_setup();
  setup.platform.check_memory(world);
  return results_.emplace_back(or_cannot_run([&] {
    fs::create_directories(setup.folder);
    return run_plan(plan_, changes, setup);
  }));
}

void DrillRunner::judge_hand_repair() {
  const RunResult& rerun = results_.back();
  const bool completed = rerun.outcome == Outcome::kCompleted;
  const bool came_to_next_fault =
      plan_.next && !rerun.reproduced() &&
      check_reproduced(*plan_.next, rerun.outcome, rerun.evidence).empty();
  const bool has_edited_code =
      plan_.world.job_offers(Capability::kPyTorch) && cluster_->nodes().has_edited_code();
  HandRepair repair{.run = results_.size() - 1};
  if (completed || came_to_next_fault) {
    repair.departures = departures_from(plan_, rerun, cluster_->nodes(), has_edited_code);
  } else if (rerun.outcome == Outcome::kDegraded && !rerun.reproduced()) {
    repair.departures = {"it ran to its end, but it did not learn or it missed a goal"};
  } else {
    return;  // The learner sees it fail.
  }
  if (completed && has_edited_code && repair.departures.empty()) {
    repair.departures =
        or_cannot_run([&] { return work_skipped_by_edit(plan_, rerun, next_setup()); });
  }
  if (repair.departures.empty()) {
    repair.costs = costs_of_repair(plan_, result(), rerun, has_edited_code);
    attempt_->note_hand_repair(completed ? FixResult::kJobCompletes
                                         : FixResult::kUncoversNextFault);
  }
  hand_repairs_.push_back(std::move(repair));
}

}  // namespace rankdrill
