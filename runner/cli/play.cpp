#include "runner/cli/play.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/spelling.h"
#include "runner/cli/explorer.h"
#include "runner/cli/job_view.h"
#include "runner/cli/prompt.h"
#include "runner/cli/reveal.h"

namespace rankdrill {
namespace {

// The ways out of a question, other than answering it.
struct Quit {};
struct GiveUp {};
struct Back {};

struct Question {
  std::string label;
  Strings answers;  // For completion and spelling.
  // Returns false if the line is no answer at all. Throws BadInput if it is a faulty one.
  std::function<bool(const std::string&)> accept;
  bool can_go_back = false;
};

std::string letter(std::size_t index) { return {static_cast<char>('a' + index)}; }

class Session {
 public:
  Session(Screen& screen, Drill& drill) : screen_(screen), drill_(drill) {}

  void run() {
    try {
      diagnose();
      fix();
      follow_up();
    } catch (const GiveUp&) {
      screen_.line({{"Here is the answer.", Style::kDim}});
    } catch (const Quit&) {
      if (!drill_.diagnosis()) {
        screen_.paragraph(
            fmt::format("Left without an answer, which stays hidden. The logs are in {}",
                        drill_.trial().paths.logs().string()));
        return;
      }
    }
    reveal(screen_, drill_, answered_);
  }

 private:
  void diagnose() {
    screen_.line();
    screen_.paragraph(
        "Find the cause. 'errors', 'logs rank 0', 'plot' and 'profile' are good places to start, "
        "'help' lists the rest, and 'diagnose' is for when you know.");
    while (!drill_.diagnosis()) {
      ask({"drill", {"diagnose"}, [](const std::string& line) {
             return lowercase(line) == "diagnose" || lowercase(line) == "answer";
           }});
      try {
        // Braces run these in order.
        drill_.commit({ask_cause(), ask_culprit(), ask_line()});
      } catch (const Back&) {
        screen_.line({{"Nothing is committed.", Style::kDim}});
      }
    }
  }

  const Cause* ask_cause() {
    screen_.heading("What is the root cause?");
    Strings titles;
    for (const Option& option : drill_.options()) titles.emplace_back(option.cause->title);
    return drill_.options()[ask_choice("cause", titles)].cause;
  }

  Culprit ask_culprit() {
    const World& world = drill_.plan().world;
    screen_.heading("Where is it?");
    screen_.paragraph(
        "Name a node ('node0'), one rank ('rank 0'), or 'job' if no part is more to blame than "
        "another.");
    Strings answers = names_of(world.nodes, &Node::name);
    answers.insert(answers.end(), {"job", "rank"});
    Culprit culprit;
    ask({"culprit", answers,
         [&](const std::string& line) {
           if (is_mistyped_command(line) && !nearest_spelling(line, answers)) return false;
           culprit = Culprit::parse(line, world);
           return true;
         },
         true});
    return culprit;
  }

  const Line* ask_line() {
    screen_.heading("Which line shows it?");
    screen_.paragraph(
        "Give its number, from any listing, or text that only it has; or 'skip'. You can still "
        "look around. This commits your diagnosis.");
    const Line* cited = nullptr;
    ask({"line",
         {"skip"},
         [&](const std::string& line) {
           if (lowercase(line) == "skip") return true;
           cited = find_line(line);
           return cited != nullptr;
         },
         true});
    if (cited != nullptr) show_lines(screen_, {cited});
    return cited;
  }

  const Line* find_line(const std::string& typed) {
    constexpr std::size_t kMostListed = 10;
    if (to_integer(typed)) return &explorer_.line_numbered(typed);
    std::vector<const Line*> lines = explorer_.search(typed);
    if (lines.size() == 1) return lines[0];
    if (lines.empty() && is_mistyped_command(typed)) return nullptr;
    const std::string problem =
        fmt::format("{} have '{}'; give a line's number", counted(lines.size(), "line"), typed);
    lines.resize(std::min(lines.size(), kMostListed));
    show_lines(screen_, lines);
    throw BadInput(problem);
  }

  void fix() {
    screen_.heading("What do you do about it?");
    const Strings texts = names_of(drill_.fixes(), &Fix::text);
    while (true) {
      const Fix& fix = drill_.fixes()[ask_choice("fix", texts)];
      screen_.paragraph(fix.text, {"Running the job again: ", Style::kDim});
      const Attempt& attempt = drill_.try_fix(fix);
      explorer_.show_rerun();
      screen_.line();
      if (attempt.cured()) return screen_.line({{"That worked.", Style::kGood}});
      screen_.line({{"That did not work.", Style::kBad}});
      screen_.paragraph(
          "Only your first fix is scored. Try another, on the job as it first was, or 'reveal'.");
    }
  }

  void follow_up() {
    for (; answered_ < drill_.follow_ups().size(); ++answered_) {
      const FollowUp& question = drill_.follow_ups()[answered_];
      screen_.heading("A follow-up, for no points");
      screen_.paragraph(question.text);
      show_answers(screen_, question,
                   ask_choice("answer", names_of(question.answers, &FollowUp::Answer::text)));
    }
  }

  // Takes a letter, a number or the choice's own words.
  std::size_t ask_choice(const std::string& label, const Strings& choices) {
    Strings letters;
    for (const std::string& choice : choices) {
      letters.push_back(letter(letters.size()));
      screen_.paragraph(choice, {fmt::format("  {}) ", letters.back()), Style::kAccent});
    }
    std::size_t chosen = 0;
    const auto accept = [&](const std::string& line) {
      std::string typed = lowercase(line);
      if (typed.ends_with(')')) typed.pop_back();
      for (chosen = 0; chosen < choices.size(); ++chosen) {
        if (typed == letters[chosen] || typed == std::to_string(chosen + 1) ||
            typed == lowercase(choices[chosen])) {
          return true;
        }
      }
      if (is_mistyped_command(line)) return false;
      throw BadInput(
          fmt::format("'{}' is not one of the options; answer with a letter from a to {}", line,
                      letters.back()));
    };
    ask({label, letters, accept, !drill_.diagnosis()});
    return chosen;
  }

  // Serves commands until the question is answered.
  void ask(const Question& question) {
    Strings words = commands();
    words.insert(words.end(), question.answers.begin(), question.answers.end());
    const auto complete = [&](std::string_view before) {
      return trim(before).empty() ? words : explorer_.arguments(trim(before));
    };
    while (true) {
      const auto line = prompt_.read(question.label, complete);
      if (!line) throw Quit{};
      try {
        if (line->empty() || run_command(*line, question)) continue;
        if (question.accept(*line)) return;
        const std::string word = split_words(*line)[0];
        throw BadInput(nearest_spelling(word, words)
                           ? unknown_name("command", word, words)
                           : fmt::format("unknown command '{}'; 'help' lists them", word));
      } catch (const BadInput& error) {
        screen_.paragraph({error.what(), Style::kWarning});
      }
    }
  }

  bool run_command(const std::string& line, const Question& question) {
    const std::string typed = lowercase(line);
    if (typed == "quit" || typed == "exit" || typed == "q") throw Quit{};
    if (typed == "reveal" || typed == "giveup" || typed == "give up") throw GiveUp{};
    if (typed == "back") {
      if (question.can_go_back) throw Back{};
      throw BadInput("there is nothing to go back to");
    }
    if (typed != "help" && typed != "?" && !typed.starts_with("help ")) return explorer_.run(line);
    show_help();
    return true;
  }

  void show_help() {
    std::vector<Strings> rows = explorer_.help();
    rows.insert(rows.begin(), {"command", "shows or does"});
    if (!drill_.diagnosis()) {
      rows.push_back({"diagnose", "name the cause, the culprit and the line that shows it"});
      rows.push_back({"back", "leave those questions without committing"});
    }
    rows.push_back({"reveal", "give up and see the answer"});
    rows.push_back({"quit", "leave"});
    screen_.table(rows);
  }

  Strings commands() const {
    Strings names = explorer_.names();
    names.insert(names.end(), {"help", "back", "reveal", "quit"});
    return names;
  }

  bool is_mistyped_command(const std::string& line) const {
    return nearest_spelling(split_words(line)[0], commands()).has_value();
  }

  Screen& screen_;
  Drill& drill_;
  Explorer explorer_{screen_, drill_};
  Prompt prompt_{screen_};
  std::size_t answered_ = 0;  // Follow-ups.
};

}  // namespace

int play(Screen& screen, Plan plan, TrialSetup setup) {
  const Layout layout = plan.world.layout;
  screen.heading("You are on call");
  show_page(screen, plan);
  screen.line();
  screen.paragraph({fmt::format("Running {} x {}: {}.", counted(layout.nodes, "node"),
                                counted(layout.gpus_per_node, "rank"), setup.platform.text()),
                    Style::kDim});

  setup.on_progress = progress_on(screen);
  Drill drill(std::move(plan), std::move(setup));
  if (!drill.trial().reproduced()) {
    screen.paragraph(
        {fmt::format("The job did not go as this drill planned, so there is nothing fair to "
                     "grade. A very busy machine can cause that; try again. The run is in {}",
                     drill.trial().paths.root.string()),
         Style::kWarning});
    return kExitCheckFailed;
  }
  screen.line({outcome_text(drill.trial())});
  show_ranks(screen, drill.trial());
  show_goals(screen, drill.plan(), drill.trial());
  Session(screen, drill).run();
  return kExitDone;
}

}  // namespace rankdrill
