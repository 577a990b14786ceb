#include "runner/screen/views/job_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <re2/re2.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "runner/run/pruning.h"

namespace rankdrill {
namespace {

std::string progress_text(const JobState& state) {
  std::string text;
  for (const char* each : {"starting", "connecting", "training", "stopping", "ended"}) {
    const auto ranks = std::ranges::count(state.ranks, each, activity_of);
    if (ranks > 0) text += fmt::format("  {} {}", counted(ranks, "rank"), each);
  }
  if (const StepMetrics& step = state.ranks.at(0).latest; step.step > 0) {
    text += fmt::format("  step {}  loss {:#.4g}", step.step, std::abs(step.global_loss));
  }
  return text;
}

Style style_of(const Line& line) {
  constexpr std::array kStyles = {Style::kPlain, Style::kWarning, Style::kBad};
  return kStyles.at(static_cast<int>(level_of(line)));
}

std::string address_of(const Node& node, const RunResult& result) {
  const std::vector<AddressMap::Host>& hosts = result.evidence.address_map().hosts;
  if (node.index >= std::ssize(hosts) || hosts[node.index].host_name.empty()) return node.address;
  return fmt::format("{} ({})", node.address, hosts[node.index].host_name);
}

// Puts each line's number, source and time before it, in columns.
class LinePrinter {
 public:
  using Position = std::vector<const Line*>::const_iterator;

  // The columns fit `lines`. With none, only the number is shown.
  LinePrinter(Screen& screen, const std::vector<const Line*>& lines) : screen_(screen) {
    for (const Line* line : lines) {
      name_width_ = std::max(name_width_, source_name(*line->source).size());
      time_width_ = std::max(time_width_, time_of_day(*line).size());
    }
  }

  LinePrinter(Screen& screen, const std::vector<AlikeLines>& folded) : screen_(screen) {
    for (const AlikeLines& each : folded) {
      name_width_ = std::max(name_width_, each.label.size());
      time_width_ = std::max(time_width_, time_of_day(*each.lines.front()).size());
    }
  }

  void print(const AlikeLines& alike) const {
    print(*alike.lines.front(), alike.label, {alike.text, style_of(*alike.lines.front())});
  }

  void print(const Line& line, Style style) const {
    print(line, source_name(*line.source), {std::string(body_of(line)), style});
  }

  // Prints one line, or one in place of a run of C++ frames. Returns the next.
  Position print_or_fold(Position first, Position end, Style style) const {
    const auto after =
        std::find_if_not(first, end, [](const Line* line) { return is_cpp_frame(*line); });
    if (after - first < 2) {
      print(**first, style);
      return first + 1;
    }
    print(**first, source_name(*(*first)->source),
          {fmt::format("({} C++ frames; 'around {}' shows them)", after - first, (*first)->number),
           Style::kDim});
    return after;
  }

 private:
  void print(const Line& line, const std::string& name, const Span& text) const {
    const Span number{fmt::format("{:4} ", line.number), Style::kDim};
    if (name_width_ == 0) return screen_.line({number, text});
    screen_.line({number,
                  {fmt::format("{:{}} ", name, name_width_), Style::kAccent},
                  {fmt::format("{:{}} ", time_of_day(line), time_width_), Style::kDim},
                  text});
  }

  Screen& screen_;
  std::size_t name_width_ = 0, time_width_ = 0;
};

}  // namespace

OnProgress progress_on(Screen& screen) {
  return [&screen](const JobState& state) {
    screen.status(fmt::format("{:5.1f} s{}", seconds_since(state.began),
                              state.ranks_report ? progress_text(state) : ""));
  };
}

Span outcome_text(const RunResult& result) { return {outcome_sentence(result), Style::kBold}; }

void show_pruning_note(Screen& screen, const fs::path& run) {
  if (const auto note = pruning_note(run)) screen.paragraph({*note, Style::kDim});
}

void show_alert(Screen& screen, const Plan& plan) {
  screen.paragraph(plan.lessons.alert);
  for (const Goal& goal : plan.goals)
    screen.paragraph(goal.text() + ".", {"Goal: ", Style::kAccent});
}

void show_goals(Screen& screen, const Plan& plan, const RunResult& result) {
  for (const std::string& sentence : goal_sentences(plan, result)) screen.line({sentence});
}

void show_ranks(Screen& screen, const RunResult& result) {
  const World& world = result.world;
  const bool has_metrics = world.job_offers(Capability::kMetrics);
  // Where one process starts all of a node's ranks, only its own end is known.
  const bool ends_by_node = !has_metrics || world.job_offers(Capability::kPyTorch);
  Table ranks = {{"rank", "node", "address", "steps", "last loss", "ended with"}};
  Table nodes = {{"node", "address", has_metrics ? "its torchrun ended with" : "ended with"}};
  for (int rank = 0; rank < world.layout.world_size(); ++rank) {
    const RankState& state = result.state.ranks[rank];
    const StepMetrics& step = state.latest;
    const Node& node = world.node_of(rank);
    const std::string address = address_of(node, result);
    ranks.push_back({std::to_string(rank), node.name, address, std::to_string(step.step),
                     step.step > 0 ? fmt::format("{:#.4g}", std::abs(step.loss)) : "-",
                     state.end_text()});
    if (rank == node.first_rank) nodes.push_back({node.name, address, state.end_text()});
  }
  if (!ends_by_node) return screen.table(ranks);
  if (has_metrics) {
    for (Strings& row : ranks) row = {row[0], row[1], row[3], row[4]};
    screen.table(ranks);
    screen.line();
  }
  screen.table(nodes);
}

void show_roster(Screen& screen, const Roster& roster, const Evidence& evidence) {
  std::map<std::string, int> lines;
  for (const Line& line : evidence.lines()) ++lines[line.source->node];
  std::vector<Strings> rows = {{"node", "lines", "ranks"}};
  for (const auto& [node, ranks] : roster) {
    const bool is_a_span =
        ranks.size() > 2 && ranks.back() - ranks.front() + 1 == std::ssize(ranks);
    rows.push_back({node, std::to_string(lines[node]),
                    is_a_span ? fmt::format("{} to {}", ranks.front(), ranks.back())
                              : fmt::format("{}", fmt::join(ranks, " "))});
  }
  if (lines.contains("")) rows.push_back({"(not named)", std::to_string(lines[""]), ""});
  screen.table(rows);
}

void show_lines(Screen& screen, const std::vector<const Line*>& lines) {
  const LinePrinter printer(screen, lines);
  for (const Line* line : lines) printer.print(*line, style_of(*line));
}

void show_lines_folded(Screen& screen, const std::vector<const Line*>& lines) {
  const LinePrinter printer(screen, lines);
  for (auto each = lines.begin(); each != lines.end();)
    each = printer.print_or_fold(each, lines.end(), style_of(**each));
}

void show_alike_lines(Screen& screen, const std::vector<AlikeLines>& folded) {
  const LinePrinter printer(screen, folded);
  for (const AlikeLines& each : folded) printer.print(each);
}

void show_traceback(Screen& screen, const Traceback& traceback) {
  const Source& source = *traceback.lines.front()->source;
  screen.heading(traceback.is_summary ? "torchrun's summary on " + source.node
                 : source.rank        ? fmt::format("Rank {}, on {}", *source.rank, source.node)
                                      : "A process on " + source.node);
  static const RE2 frame(R"re(^(?:\[rank\d+\]:)? +File "([^"]*)")re");
  static const RE2 indented(R"(^(?:\[rank\d+\]: )?  )");
  const LinePrinter printer(screen, std::vector<const Line*>{});
  bool is_in_a_library = false;
  for (auto each = traceback.lines.begin(); each != traceback.lines.end();) {
    const Line& line = **each;
    if (std::string file; RE2::PartialMatch(line.text, frame, &file))
      is_in_a_library = file.find("/lib/python") != std::string::npos || file.starts_with('<');
    const Style style = style_of(line);
    const bool is_dim =
        is_in_a_library && style == Style::kPlain && RE2::PartialMatch(line.text, indented);
    each = printer.print_or_fold(each, traceback.lines.end(), is_dim ? Style::kDim : style);
  }
}

}  // namespace rankdrill
