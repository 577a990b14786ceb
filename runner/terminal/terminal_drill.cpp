#include "runner/terminal/terminal_drill.h"

#include <fmt/format.h>

#include "runner/screen/views/job_view.h"
#include "runner/terminal/debrief_view.h"

namespace rankdrill {

void TerminalDrill::start(const PlannedDrill& planned, Clock::time_point started) {
  const RunSetup setup{planned.platform, leases_.emplace_back().folder(), started};
  second_setup_ = [setup] {
    return RunSetup{.platform = setup.platform,
                    .folder = setup.folder / "second",
                    .first_folder = setup.folder};
  };
  run(planned.plan, setup);
}

void TerminalDrill::load(SavedRun recording, const std::function<Platform()>& platform) {
  second_setup_ = [this, platform] {
    return RunSetup{platform(), leases_.emplace_back().folder()};
  };
  show_opening(
      recording.plan,
      recording.plan.recorded
          ? kRecordingLabel
          : fmt::format(
                "A saved run of {}. Its nodes are gone, but its logs and diagnostics were kept.",
                recording.result.platform.text(recording.result.world)));
  drills_.emplace_back(std::move(recording), session_.rules, [this] {
    RunSetup made = second_setup_();
    made.on_progress = progress_on(screen_);
    return made;
  });
}

void TerminalDrill::play() {
  while (as_planned_) {
    DrillRunner& drill = drills_.back();
    show_first_run(drill);
    transcripts_.push_back(ask_questions(session_, drill));
    drill.leave_cluster();
    if (!drill.attempt().has_uncovered_next_fault() ||
        transcripts_.back().ending != Transcript::kFinished)
      break;
    try {
      run(*drill.plan().next, second_setup_());
    } catch (const CannotRun& error) {
      was_cut_short_ = true;  // The first still has its debrief.
      return screen_.paragraph(
          {fmt::format("The second incident cannot be run: {}", error.what()), Style::kWarning});
    }
  }
}

void TerminalDrill::debrief() {
  if (const std::string problem = held_answers_.release(); !problem.empty())
    screen_.paragraph(
        {"The answer could not be saved in the run folder: " + problem, Style::kWarning});
  std::vector<const DrillRunner*> revealed;
  for (std::size_t i = 0; i < transcripts_.size(); ++i) {
    if (!drills_[i].attempt().state().grade) {
      show_pruning_note(screen_, drills_[i].result().paths.root);
      screen_.paragraph(fmt::format(
          "You left without a diagnosis, so the answer stays hidden. The logs are in {}",
          drills_[i].result().paths.logs().string()));
      continue;
    }
    show_debrief(screen_, drills_[i], transcripts_[i]);
    revealed.push_back(&drills_[i]);
  }
  if (!revealed.empty() && revealed.size() == transcripts_.size()) show_result(screen_, revealed);
}

int TerminalDrill::exit_code() const {
  if (was_cut_short_) return kExitCannotRun;
  return as_planned_ ? kExitDone : kExitCheckFailed;
}

bool TerminalDrill::was_left() const {
  return !transcripts_.empty() && transcripts_.back().ending == Transcript::kQuit;
}

void TerminalDrill::run(Plan plan, RunSetup setup) {
  const Layout layout = plan.world.layout;
  show_opening(plan,
               fmt::format("Running {} x {}: {}.", counted(layout.nodes, "node"),
                           counted(layout.gpus_per_node, "rank"), setup.platform.text(plan.world)));
  if (const auto note = compiled_code_note(setup.platform)) screen_.paragraph({*note, Style::kDim});
  setup.on_progress = progress_on(screen_);
  // Only a sandbox hides the run folder from a node's shell.
  if (session_.rules.exam || !setup.platform.offers(Capability::kNamespaces))
    setup.held_answers = &held_answers_;
  const RunResult& result =
      drills_.emplace_back(std::move(plan), session_.rules, std::move(setup)).result();
  if (!result.platform.cluster->keeps_nodes())
    screen_.paragraph(
        {"The evidence is saved, and the Slurm allocation released. Use --hold to keep "
         "the nodes during a drill.",
         Style::kDim});
  as_planned_ = result.reproduced();
  if (as_planned_) return;
  drills_.back().leave_cluster();
  show_pruning_note(screen_, result.paths.root);
  if (!result.platform.offers(Capability::kSettings)) {
    return screen_.paragraph(
        {fmt::format("Your command did not fail as this drill planned, so there is nothing fair "
                     "to grade. See that it completes in the drill 'healthy', and that it talks "
                     "to other nodes. The run is in {}",
                     result.paths.root.string()),
         Style::kWarning});
  }
  screen_.paragraph(
      {fmt::format("The job did not go as this drill planned, so there is nothing fair to "
                   "grade. A very busy machine can cause that; try again. The run is in {}",
                   result.paths.root.string()),
       Style::kWarning});
}

void TerminalDrill::show_first_run(const DrillRunner& drill) {
  constexpr std::size_t kMostNodesShown = 16;
  const RunResult& result = drill.result();
  if (const auto& recorded = drill.plan().recorded) {
    screen_.line({{recording_sentence(drill.plan(), result.evidence), Style::kBold}});
    if (recorded->roster.size() <= kMostNodesShown)
      show_roster(screen_, recorded->roster, result.evidence);
    return;
  }
  // How each rank ended would often name the culprit, so that is for the learner to ask.
  screen_.line({outcome_text(result)});
  if (const std::string progress = progress_sentence(result); !progress.empty())
    screen_.paragraph(progress);
  show_goals(screen_, drill.plan(), result);
}

void TerminalDrill::show_opening(const Plan& plan, const std::string& how) {
  screen_.heading(plan.recorded ? "A recording: " + plan.recorded->title : "You are on call");
  show_alert(screen_, plan);
  screen_.line();
  screen_.paragraph({how, Style::kDim});
}

}  // namespace rankdrill
