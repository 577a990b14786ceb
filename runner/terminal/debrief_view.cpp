#include "runner/terminal/debrief_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/attempt/choices.h"
#include "runner/attempt/debrief.h"
#include "runner/catalogue/options.h"
#include "runner/screen/views/job_view.h"
#include "runner/screen/views/tuning_view.h"
#include "runner/terminal/repair_view.h"

namespace rankdrill {
namespace {

void show_cause(Screen& screen, const Plan& plan) {
  screen.heading(plan.next ? "The first cause"
                           : (plan.lessons.together.empty() ? "The cause" : "The second cause"));
  screen.paragraph(
      {fmt::format("{} ({}). Culprit: {}.", plan.cause->title, plan.cause->id, culprit_text(plan)),
       Style::kBold});
  screen.line();
  screen.paragraph(plan.lessons.explanation);
}

void show_timeline(Screen& screen, const DrillRunner& drill) {
  screen.heading("From cause to symptoms");
  for (const TimelineEntry& entry : timeline_of(drill.plan(), drill.result().evidence)) {
    const Style style = entry.kind == "done"       ? Style::kBold
                        : entry.kind == "evidence" ? Style::kGood
                        : entry.kind == "symptom"  ? Style::kWarning
                                                   : Style::kDim;
    screen.paragraph(entry.text,
                     {fmt::format("{:9}", entry.kind == "done" ? "fault" : entry.kind), style});
    if (entry.line == nullptr) continue;
    screen.paragraph({fmt::format("line {}, {}: {}", entry.line->number,
                                  source_name(*entry.line->source), body_of(*entry.line)),
                      Style::kDim},
                     fmt::format("{:9}", ""));
  }
}

void show_routes(Screen& screen, const DrillRunner& drill, const Strings& learners) {
  constexpr std::size_t kWidest = 60;
  const Strings shortest = shortest_route(drill.plan(), drill.result().evidence);
  screen.heading("The commands that lead to the cause");
  std::vector<Strings> rows = {{"", "shortest", "yours"}};
  for (std::size_t i = 0; i < std::max(shortest.size(), learners.size()); ++i) {
    rows.push_back({std::to_string(i + 1), i < shortest.size() ? shortest[i] : "",
                    i < learners.size() ? learners[i].substr(0, kWidest) : ""});
  }
  screen.table(rows);
}

void show_explained(Screen& screen, const std::vector<ExplainedChoice>& choices) {
  for (const ExplainedChoice& each : choices) {
    screen.paragraph({each.text + (each.chosen ? "  ← yours" : ""), Style::kBold},
                     each.right ? Span("right ", Style::kGood) : Span("wrong ", Style::kBad));
    screen.paragraph(each.why, "      ");
  }
}

void show_choices(Screen& screen, const Attempt& attempt) {
  screen.heading(offered_options(attempt.plan()).empty() ? "What else it could have been"
                                                         : "Why each cause is right or wrong");
  show_explained(screen, explain_options(attempt));
  if (attempt.plan().fixes.empty()) return;
  screen.heading("Why each fix is right or wrong");
  show_explained(screen, explain_fixes(attempt));
}

void show_lessons(Screen& screen, const DrillRunner& drill) {
  for (const DebriefSection& each : lessons_of(drill.plan())) {
    screen.heading(each.title);
    screen.paragraph(each.text);
  }
  screen.heading("What was real, and what was simulated");
  for (const DebriefSection& each : what_was_real(drill.plan(), drill.result().platform))
    screen.paragraph(each.text, {each.title + ": ", Style::kAccent});
}

void show_score(Screen& screen, const Attempt& attempt) {
  const Score score = attempt.score();
  screen.heading(fmt::format("Score: {}/100", score.total));
  std::vector<Strings> rows = {{"part", "points", "why"}};
  for (const ScorePart& part : score.parts) {
    rows.push_back({part.name,
                    part.possible > 0 ? fmt::format("{}/{}", part.points, part.possible)
                                      : std::to_string(part.points),
                    part.remark});
  }
  screen.table(rows);
}

void show_live_drill(Screen& screen, const Plan& plan) {
  screen.heading("The live drill");
  const std::optional<Scenario> live = live_drill_for(plan);
  if (!live) return screen.paragraph("There is none for this cause.");
  screen.paragraph("This drill breaks a real job in the same way, and lets you test your fix:");
  screen.line({{"  rankdrill drill " + live->id, Style::kAccent}});
}

}  // namespace

void show_answers(Screen& screen, const FollowUp& question, std::optional<std::size_t> chosen) {
  show_explained(screen, explain_answers(question, chosen));
}

void show_debrief(Screen& screen, const DrillRunner& drill, const Transcript& transcript) {
  const Attempt& attempt = drill.attempt();
  show_cause(screen, drill.plan());
  show_timeline(screen, drill);
  show_routes(screen, drill, transcript.commands);
  show_choices(screen, attempt);
  show_hand_repairs(screen, drill);
  const std::vector<FollowUp> follow_ups = offered_follow_ups(drill.plan());
  for (std::size_t i = attempt.state().follow_up_answers.size(); i < follow_ups.size(); ++i) {
    screen.heading("A follow-up question");
    screen.paragraph(follow_ups[i].text);
    show_answers(screen, follow_ups[i], std::nullopt);
  }
  if (const auto& table = drill.plan().lessons.at_scale) {
    screen.heading("At real scale");
    show_at_scale(screen, *table, drill.result());
  }
  show_lessons(screen, drill);
  show_score(screen, attempt);
}

void show_result(Screen& screen, const std::vector<const DrillRunner*>& drills) {
  const Plan& plan = drills.front()->plan();
  if (plan.recorded) return show_live_drill(screen, plan);
  if (plan.next) {
    int points = 0;
    for (const DrillRunner* drill : drills) points += drill->attempt().score().total;
    screen.heading(fmt::format("Two faults: {}/200", points));
    if (drills.size() == 1)
      screen.paragraph(fmt::format("{} ({}).", plan.next->cause->title, plan.next->cause->id),
                       "The second fault, which you did not reach: ");
    screen.paragraph(plan.next->lessons.together);
  }
  screen.line();
  show_pruning_note(screen, drills.front()->result().paths.root);
  screen.line({{fmt::format("Scenario {}, seed {}. The run is in {}", plan.scenario, plan.seed,
                            drills.front()->result().paths.root.string()),
                Style::kDim}});
  const std::string again = command_to_play_again(plan, drills.front()->result().platform);
  if (!again.empty()) screen.line({{"To play it again: ", Style::kDim}, {again, Style::kAccent}});
}

}  // namespace rankdrill
