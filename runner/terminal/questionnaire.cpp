#include "runner/terminal/questionnaire.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/attempt/choices.h"
#include "runner/catalogue/options.h"
#include "runner/screen/views/job_view.h"
#include "runner/terminal/command_loop.h"
#include "runner/terminal/debrief_view.h"

namespace rankdrill {
namespace {

const char* places_to_start(const DrillRunner& drill) {
  if (drill.plan().recorded) return "'errors', 'logs' and 'search'";
  if (!drill.plan().world.job_offers(Capability::kMetrics) &&
      drill.result().platform.offers(Capability::kKnownGpus))
    return "'status', 'errors', 'logs node0', 'sockets' and 'gpus'";
  if (!drill.plan().world.job_offers(Capability::kMetrics))
    return "'status', 'errors', 'logs node0' and 'sockets'";
  // A healthy job gets the same advice as a degraded one, or the advice would be the answer.
  if (drill.result().outcome <= Outcome::kDegraded)
    return "'errors', 'logs rank 0', 'plot' and 'profile'";
  return drill.plan().world.job_offers(Capability::kPyTorch)
             ? "'status', 'errors', 'tracebacks' and 'stacks'"
             : "'status', 'errors', 'logs rank 0' and 'stacks'";
}

class Questionnaire {
 public:
  Questionnaire(TerminalSession& session, DrillRunner& drill) : session_(session), drill_(drill) {}

  Transcript run() {
    const Transcript::Ending ending = ask_until_done();
    if (ending == Transcript::kQuit) {
      attempt_.leave();
    } else {
      attempt_.reveal();
    }
    if (attempt_.state().grade) record();
    return {ending, loop_.investigation()};
  }

 private:
  Transcript::Ending ask_until_done() {
    try {
      while (ask_next()) record();
      return Transcript::kFinished;
    } catch (const GiveUp&) {
      screen_.line({{attempt_.rules().exam
                         ? "You passed on this incident. Its answer is shown when the exam ends."
                         : "Here is the answer.",
                     Style::kDim}});
      return Transcript::kGaveUp;
    } catch (const Quit&) {
      return session_.prompt.is_out_of_time() ? Transcript::kOutOfTime : Transcript::kQuit;
    }
  }

  // Returns false if nothing is left to ask.
  bool ask_next() {
    const NextStep step = attempt_.next_step();
    try {
      switch (step) {
        case NextStep::kDiagnose:
          diagnose();
          return true;
        case NextStep::kFix:
          fix();
          return true;
        case NextStep::kFollowUp:
          follow_up();
          return true;
        case NextStep::kWaitForJob:
        case NextStep::kDebrief:
          break;
      }
      return false;
    } catch (const RepairedByHand&) {
      screen_.line();
      if (attempt_.rules().exam) {
        screen_.line({{"Your repair by hand counts as your fix.", Style::kDim}});
      } else if (step == NextStep::kFollowUp) {  // The chosen fix could not be run.
        screen_.line({{"Your repair worked.", Style::kGood}});
      } else {
        show_whether_fixed();
      }
      return true;
    }
  }

  // Each call replaces what the last one wrote.
  void record() {
    HistoryEntry row = history_entry_for(attempt_);
    row.key = key_;
    row.front = "terminal";
    session_.recorder.add(row);
  }

  void show_how_to_start() {
    screen_.line();
    screen_.paragraph(fmt::format(
        "Find the cause. Good commands to start with are {}, and 'help' lists the rest. When you "
        "know the cause, type 'diagnose'.",
        places_to_start(drill_)));
    if (drill_.cluster() != nullptr) {
      screen_.paragraph(
          "The nodes are still up: 'on node0 COMMAND' runs a command there, and 'shell node0' logs "
          "in.");
      if (drill_.result().world.has_slurm()) {
        screen_.paragraph(
            "Slurm ran the job. Its commands work at this prompt, 'logs login' shows what it said, "
            "and 'shell login' logs in to its login node.");
      }
    }
    if (drill_.plan().world.nccl_is_quiet) {
      screen_.paragraph(
          "NCCL_DEBUG is not set, so NCCL has logged very little. 'rerun NCCL_DEBUG=INFO' runs the "
          "job again with its full log.");
    }
  }

  void diagnose() {
    show_how_to_start();
    while (attempt_.can(LearnerAction::kDiagnose)) {
      loop_.ask({"drill", {"diagnose"}, [](const std::string& line) {
                   return lowercase(line) == "diagnose" || lowercase(line) == "answer";
                 }});
      try {
        // In braces, the three questions are asked in this order.
        const Diagnosis diagnosis{ask_cause(), ask_culprit(), ask_line()};
        attempt_.commit(diagnosis,
                        std::chrono::duration_cast<Milliseconds>(Clock::now() - started_).count());
      } catch (const Back&) {
        screen_.line({{"Nothing is committed. Type 'diagnose' to start again.", Style::kDim}});
      }
    }
    if (attempt_.is_fixed())
      screen_.line({{"You have already repaired it by hand.", Style::kGood}});
  }

  const Cause* ask_cause() {
    screen_.heading("What is the root cause?");
    const std::vector<Option> options = offered_options(drill_.plan());
    if (options.empty()) return ask_cause_in_words();
    Strings titles;
    for (const Option& option : options) titles.emplace_back(option.cause->title);
    const Cause* named = nullptr;  // Any cause can be given by its id or title, offered or not.
    const std::size_t chosen = loop_.ask_choice("cause", titles, [&](const std::string& line) {
      return (named = attempt_.match_cause(line).exact) != nullptr;
    });
    return named != nullptr ? named : options[chosen].cause;
  }

  // Only an id or a title is taken at once. Other words bring a list, from which a letter picks.
  const Cause* ask_cause_in_words() {
    screen_.paragraph("This level offers no options. Describe the cause in a few words.");
    std::vector<const Cause*> listed;
    const Cause* meant = nullptr;
    const auto accept = [&](const std::string& line) {
      const auto picked = choice_in(line, titles_of(listed));
      const CauseMatch match = attempt_.match_cause(line);
      meant = picked ? listed[*picked] : match.exact;
      if (meant != nullptr) return true;
      const std::vector<const Cause*>& likeliest = match.candidates;
      if (likeliest.empty() && !listed.empty())
        throw BadInput("that is not in the list; give a letter from it, or try other words");
      if (likeliest.empty())
        throw BadInput(
            "that names no cause that rankdrill knows; try other words, and describe what is "
            "wrong rather than its symptom");
      listed = likeliest;
      loop_.show_choices(titles_of(listed));
      screen_.paragraph("Give the letter of what you mean, or try other words.");
      throw AskAgain{};
    };
    loop_.ask({.label = "cause",
               .accept = accept,
               .can_go_back = true,
               .is_answer_despite_command = [&](const std::string& line) {
                 // "link down" and "master address" start with the names of commands.
                 return split_words(line).size() > 1 && !commands_.is_well_formed(line) &&
                        lowercase(line) != "give up" && !lowercase(line).starts_with("help ");
               }});
    screen_.line({{"Taken as: ", Style::kDim}, meant->title});
    return meant;
  }

  Culprit ask_culprit() {
    const Roster roster = drill_.plan().roster();
    screen_.heading("Where is the fault?");
    screen_.paragraph(fmt::format(
        "Name the culprit: a node ('{}'), one rank ('rank 0'), or 'job' if no single node or "
        "rank is to blame.",
        roster.front().node));
    Strings answers = names_of(roster, &NodeRanks::node);
    answers.insert(answers.end(), {"job", "rank"});
    Culprit culprit;
    loop_.ask({"culprit", answers,
               [&](const std::string& line) {
                 if (loop_.is_mistyped_command(line) && !nearest_spelling(line, answers))
                   return false;
                 culprit = Culprit::parse(line, roster);
                 return true;
               },
               true});
    return culprit;
  }

  std::optional<Citation> ask_line() {
    screen_.heading("Which line shows the cause?");
    screen_.paragraph(
        "Type the line's number, as shown at its left, or some text that only that line has. "
        "Type 'skip' to cite none. Commands still work here. This answer commits your diagnosis.");
    const Line* cited = nullptr;
    loop_.ask({"line",
               {"skip"},
               [&](const std::string& line) {
                 if (lowercase(line) == "skip") return true;
                 cited = find_line(line);
                 return cited != nullptr;
               },
               true,
               [&](const std::string& line) {
                 return !line.empty() && !commands_.is_well_formed(line) &&
                        commands_.search(line).size() == 1 && split_words(line).size() > 1;
               }});
    if (cited == nullptr) return std::nullopt;
    show_lines(screen_, {cited});
    return citation_of(*cited, commands_.evidence(), commands_.current_run());
  }

  const Line* find_line(const std::string& typed) {
    constexpr std::size_t kMostListed = 10;
    if (to_integer(typed)) return &commands_.line_numbered(typed);
    std::vector<const Line*> lines = commands_.search(typed);
    if (lines.size() == 1) return lines[0];
    if (lines.empty() && loop_.is_mistyped_command(typed)) return nullptr;
    const std::string problem =
        fmt::format("{} have '{}'; give a line's number", counted(lines.size(), "line"), typed);
    lines.resize(std::min(lines.size(), kMostListed));
    show_lines(screen_, lines);
    throw BadInput(problem);
  }

  void fix() {
    if (attempt_.stage() == AttemptStage::kCommitted) show_fix_question();
    const Fix* fix = attempt_.choose_fix(
        static_cast<int>(loop_.ask_choice("fix", texts_of(offered_fixes(drill_.plan())))));
    record();
    if (fix == nullptr) {
      return screen_.line(
          {{"Your fix is noted. The answer is shown when the exam ends.", Style::kDim}});
    }
    screen_.paragraph(fix->text, {"Running the job again with this fix: ", Style::kDim});
    try {
      drill_.run_fix(*fix);
    } catch (const CannotRun& error) {
      return screen_.paragraph(
          {fmt::format("Your choice counts, but it cannot be run here: {}", error.what()),
           Style::kWarning});
    }
    commands_.show_rerun();
    screen_.line();
    show_whether_fixed();
  }

  void show_fix_question() {
    screen_.heading("What do you do about it?");
    if (attempt_.rules().exam) {
      screen_.paragraph("Choose one fix. In an exam it is scored, but not run.");
    } else if (drill_.cluster() != nullptr) {
      screen_.paragraph(
          "Choose a fix, and the job runs again with it. Or repair the nodes by hand, and then "
          "type 'rerun'.");
    }
  }

  void show_whether_fixed() {
    if (attempt_.has_uncovered_next_fault())
      return screen_.line(
          {{"That fault is gone, and the job fails in another way.", Style::kGood}});
    if (attempt_.is_fixed()) return screen_.line({{"That worked.", Style::kGood}});
    screen_.line({{"That did not work.", Style::kBad}});
    screen_.paragraph(
        "Only your first fix is scored, but you can try another. Each starts from the original "
        "broken job. Type 'reveal' to stop and see the answer.");
  }

  void follow_up() {
    const FollowUp question = attempt_.next_follow_up();
    screen_.heading("A follow-up question, not scored");
    screen_.paragraph(question.text);
    const std::size_t chosen =
        loop_.ask_choice("answer", names_of(question.answers, &FollowUp::Answer::text));
    attempt_.answer_follow_up(static_cast<int>(chosen));
    show_answers(screen_, question, chosen);
  }

  TerminalSession& session_;
  Screen& screen_ = session_.screen;
  DrillRunner& drill_;
  Attempt& attempt_ = drill_.attempt();
  DrillCommands commands_{screen_, session_.prompt, drill_, session_.idle_limit};
  CommandLoop loop_{session_, drill_, commands_};
  std::string key_ = fresh_history_key();
  Clock::time_point started_ = Clock::now();
};

}  // namespace

Transcript ask_questions(TerminalSession& session, DrillRunner& drill) {
  return Questionnaire(session, drill).run();
}

}  // namespace rankdrill
