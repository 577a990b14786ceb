#include "runner/run/work_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/temporary_path.h"

namespace rankdrill {
namespace {

// What all the ranks of a run did, by their own reports.
struct WorkDone {
  explicit WorkDone(std::span<const StepMetrics> reports) {
    std::map<int, const StepMetrics*> by_step;
    for (const StepMetrics& each : reports) {
      tokens += each.tokens;
      weight_bytes = std::max(weight_bytes, each.memory.bytes[MemoryUse::kWeights]);
      is_evaluated |= !std::isnan(each.held_out_loss);
      const StepMetrics& other = *by_step.try_emplace(each.step, &each).first->second;
      if (std::abs(each.grad_norm - other.grad_norm) > kRounding * other.grad_norm)
        gradients_agree = false;
    }
    if (by_step.empty()) return;
    first_loss = by_step.begin()->second->global_loss;
    last_loss = by_step.rbegin()->second->global_loss;
  }

  static constexpr double kRounding = 1e-3;

  std::int64_t tokens = 0, weight_bytes = 0;
  double first_loss = 0, last_loss = 0;
  bool gradients_agree = true, is_evaluated = false;
};

std::vector<Assignment> settings_changed(const Settings& asked, const Settings& ran) {
  std::vector<Assignment> changes;
  for (const std::string& name : Settings::names()) {
    if (ran.get(name) != asked.get(name)) changes.push_back({name, ran.get(name)});
  }
  return changes;
}

bool saves_a_checkpoint(const RunResult& result) {
  return std::ranges::any_of(result.evidence.lines(), [](const Line& line) {
    return line.text.find(" checkpoint: saved ") != std::string::npos;
  });
}

}  // namespace

Strings work_skipped_by_edit(const Plan& plan, const RunResult& repaired, RunSetup setup) {
  const Plan& last_stage = plan.next ? *plan.next : plan;
  const Fix& cure = *std::ranges::find(last_stage.fixes, true, &Fix::cures);
  const Settings asked = changed_world(plan, {}, setup.platform).settings;
  const TempFolder folder;
  setup.folder = folder.path();
  setup.held_answers = nullptr;
  const RunResult reference =
      run_plan(last_stage, {&cure, settings_changed(asked, repaired.world.settings)}, setup);
  if (reference.state.first_trouble)
    throw CannotRun("your edit cannot be judged, since the right code did not run to its end here");
  Strings clauses =
      work_missing_from(repaired.evidence.metrics(), reference.evidence.metrics(),
                        reference.world.settings.to_text() == repaired.world.settings.to_text());
  if (saves_a_checkpoint(reference) && !saves_a_checkpoint(repaired))
    clauses.emplace_back("it saves no checkpoint");
  return clauses;
}

Strings work_missing_from(std::span<const StepMetrics> edited,
                          std::span<const StepMetrics> reference, bool is_same_job) {
  // A repair may drop a bad sample or a batch, and so change the figures a little.
  constexpr double kNearlyAll = 0.9;
  constexpr double kClearFall = 0.02;
  const double least_share_of_fall = is_same_job ? 0.8 : 0.5;
  const WorkDone done(edited);
  const WorkDone due(reference);
  const auto falls_short = [&](std::int64_t WorkDone::*figure) {
    return is_same_job &&
           static_cast<double>(done.*figure) < kNearlyAll * static_cast<double>(due.*figure);
  };

  Strings clauses;
  if (falls_short(&WorkDone::tokens))
    clauses.push_back(fmt::format("it trained on {} of its {} tokens", done.tokens, due.tokens));
  if (falls_short(&WorkDone::weight_bytes)) {
    clauses.push_back(fmt::format("it is another model: its weights take {}, not {}",
                                  format_bytes(done.weight_bytes), format_bytes(due.weight_bytes)));
  }
  if (due.gradients_agree && !done.gradients_agree)
    clauses.emplace_back("its ranks did not train together: their gradients differ");
  if (due.is_evaluated && !done.is_evaluated) clauses.emplace_back("it skips its evaluation");
  const double due_fall = due.first_loss - due.last_loss;
  if (due_fall > kClearFall * due.first_loss &&
      !(done.first_loss - done.last_loss >= least_share_of_fall * due_fall)) {
    clauses.push_back(fmt::format(
        "it learned too little: the loss went from {:.2f} to {:.2f}, and with the right code it "
        "goes from {:.2f} to {:.2f}",
        done.first_loss, done.last_loss, due.first_loss, due.last_loss));
  }
  return clauses;
}

}  // namespace rankdrill
