#include "runner/terminal/drill_commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/launcher/diagnostics.h"
#include "runner/screen/views/collectives_view.h"
#include "runner/screen/views/job_view.h"
#include "runner/screen/views/plot.h"
#include "runner/screen/views/tuning_view.h"

namespace rankdrill {
namespace {

constexpr std::ptrdiff_t kScreenful = 30;
constexpr int kContextLines = 6;

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() > 2 && text.front() == text.back() &&
                      (text.front() == '"' || text.front() == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// C++ frames are folded, and so take no room.
std::ptrdiff_t lines_before_last_screenful(const std::vector<const Line*>& lines) {
  std::ptrdiff_t first = std::ssize(lines);
  for (std::ptrdiff_t rows = 0; first > 0 && rows < kScreenful;)
    rows += is_cpp_frame(*lines[--first]) ? 0 : 1;
  return first;
}

// Other names for the commands, most of them those of the real tool that does the same job.
std::string without_alias(const std::string& word) {
  static const std::map<std::string, std::string> aliases = {
      {"log", "logs"},      {"grep", "search"},
      {"ss", "sockets"},    {"ip", "addresses"},
      {"nft", "firewall"},  {"ls", "files"},
      {"ps", "processes"},  {"df", "disks"},
      {"ulimit", "limits"}, {"nvidia-smi", "gpus"},
      {"nc", "master"},     {"getent", "master"},
      {"py-spy", "stacks"}, {"torchfrtrace", "collectives"},
      {"tc", "link"},       {"ssh", "shell"},
      {"page", "alert"},    {"traceback", "tracebacks"}};
  const auto alias = aliases.find(word);
  return alias != aliases.end() ? alias->second : word;
}

}  // namespace

DrillCommands::DrillCommands(Screen& screen, Prompt& prompt, DrillRunner& drill,
                             Milliseconds idle_limit)
    : screen_(screen), prompt_(prompt), drill_(drill), idle_limit_(idle_limit) {
  const Strings nodes = names_of(roster(), &NodeRanks::node);
  Strings places = nodes;
  for (const NodeRanks& member : roster()) {
    for (const int rank : member.ranks) places.push_back(fmt::format("rank{}", rank));
  }

  commands_ = {
      {"errors", "[RANK|NODE]", "warnings and errors, merged by time", places,
       [this](auto place) { show_errors(place); }},
      {"logs", "[RANK|NODE] [all]", "the log of one rank, of one node, or of the whole job", places,
       [this](auto rest) { show_logs(rest); }},
      {"search",
       "PATTERN",
       "the lines that match, in all logs and diagnostics",
       {},
       [this](auto pattern) { show_found(search(pattern)); }},
      {"around",
       "LINE",
       "the line with that number, and the lines around it",
       {},
       [this](auto number) { show_around(number); }},
  };
  if (!drill.attempt().can(LearnerAction::kUseNodes)) {
    commands_.push_back({"status", "", "the nodes and ranks that the logs show", {}, [this](auto) {
                           show_roster(screen_, roster(), evidence());
                         }});
  } else {
    if (!drill.plan().world.job_offers(Capability::kMetrics) ||
        drill.plan().world.job_offers(Capability::kPyTorch)) {
      commands_.push_back({"tracebacks", "[RANK|NODE]",
                           "Python's tracebacks, and torchrun's summary", places,
                           [this](auto place) { show_tracebacks(place); }});
    }
    add_metrics(places);
    add_diagnostics(nodes);
    Strings machines = nodes;
    if (has_slurm()) machines.emplace_back(kLoginNode);
    add_actions(machines);
    if (has_slurm()) add_slurm_commands();
  }
  add_alert_and_hint();
}

void DrillCommands::add_metrics(const Strings& places) {
  const std::vector<CommandSpec> measures = {
      {"plot", "[METRIC]", fmt::format("a chart of {}", fmt::join(plottable_metrics(), ", ")),
       plottable_metrics(),
       [this](auto metric) {
         for (const std::string& row :
              plot(evidence().metrics(), metric.empty() ? "loss" : metric, screen_.width())) {
           screen_.line({row});
         }
       }},
      {"status",
       "",
       "how far each rank got and how it ended",
       {},
       [this](auto) { show_ranks(screen_, result()); }},
      {"profile", "[RANK]", "where a step's time goes, and when the GPU is idle", places,
       [this](auto place) { profile(rank_at(place)); }},
      {"memory", "[RANK]", "what uses the GPU's memory", places,
       [this](auto place) { show_memory(screen_, result(), rank_at(place)); }},
      {"settings", "", "the job's settings", {}, [this](auto) { show_file("settings", ""); }},
  };
  // A user's own command reports no metrics.
  std::ranges::copy_if(measures, std::back_inserter(commands_), [&](const CommandSpec& each) {
    return each.name == "status" || drill_.plan().world.job_offers(Capability::kMetrics);
  });
}

void DrillCommands::add_diagnostics(const Strings& nodes) {
  commands_.push_back({"dmesg", "[NODE]", "the kernel log (written by the drill)", nodes,
                       [this](auto place) { show_file("kernel", place); }});
  for (const Diagnostic& diagnostic :
       diagnostics(drill_.result().platform.offers(drill_.result().world))) {
    const std::string name(diagnostic.name);
    const bool is_of_a_node = !diagnostic.is(Diagnostic::kOnLoginNode);
    commands_.push_back({name, is_of_a_node ? "[NODE]" : "", std::string(diagnostic.shows),
                         is_of_a_node ? nodes : Strings{},
                         [this, name](auto place) { show_file(name, place); }});
  }
}

bool DrillCommands::run(std::string_view line) {
  if (is_for_slurm(line)) {
    run_on_login_node(line);
    return true;
  }
  const CommandSpec* command = find(line);
  if (command != nullptr) command->run(trim(line.substr(split_words(line)[0].size())));
  return command != nullptr;
}

bool DrillCommands::is_well_formed(std::string_view line) const {
  const CommandSpec* command = find(line);
  if (command == nullptr) return false;
  const std::string_view rest = trim(line.substr(split_words(line)[0].size()));
  // "scancel by an admin" is a diagnosis.
  if (is_for_slurm(line))
    return rest.starts_with("show") || rest.find_first_of("-=./0123456789") != std::string::npos;
  if (rest.empty() || rest == "all" || command->usage.ends_with("all]")) return true;
  if (command->usage == "RUN" || command->usage == "LINE") return to_integer(rest).has_value();
  if (command->usage == "NODE COMMAND")
    return rest.starts_with("node") || rest.starts_with(kLoginNode);
  if (!command->usage.starts_with("[NODE") && !command->usage.starts_with("[RANK"))
    return !command->usage.empty();
  if (rest == kLoginNode) return has_slurm();
  try {
    Culprit::parse(rest, roster());
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

Strings DrillCommands::names() const { return names_of(commands_, &CommandSpec::name); }

Strings DrillCommands::arguments(std::string_view line) const {
  const CommandSpec* command = find(line);
  return command != nullptr ? command->arguments : Strings{};
}

std::vector<Strings> DrillCommands::help() const {
  std::vector<Strings> rows;
  rows.reserve(commands_.size());
  for (const CommandSpec& each : commands_)
    rows.push_back({each.name + " " + each.usage, each.purpose});
  return rows;
}

std::vector<const Line*> DrillCommands::search(std::string_view pattern) const {
  if (pattern.empty()) throw BadInput("say what to look for, as in: search refused");
  const std::string text(unquoted(pattern));
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  const RE2 expression(text, options);
  const RE2 literal(RE2::QuoteMeta(text), options);
  return select([&](const Line& line) {
    return RE2::PartialMatch(line.text, literal) ||
           (expression.ok() && RE2::PartialMatch(line.text, expression));
  });
}

const Line& DrillCommands::line_numbered(std::string_view number) const {
  const std::vector<Line>& lines = evidence().lines();
  return lines[parse_integer("a line", number, 1, static_cast<int>(lines.size())) - 1];
}

const DrillCommands::CommandSpec* DrillCommands::find(std::string_view line) const {
  const Strings words = split_words(line);
  if (words.empty()) return nullptr;
  const auto found =
      std::ranges::find(commands_, without_alias(lowercase(words[0])), &CommandSpec::name);
  return found != commands_.end() ? &*found : nullptr;
}

std::vector<const Line*> DrillCommands::select(const Filter& filter) const {
  std::vector<const Line*> lines;
  for (const Line& line : evidence().lines()) {
    if (filter(line)) lines.push_back(&line);
  }
  return lines;
}

DrillCommands::Filter DrillCommands::place_filter(std::string_view place) const {
  if (place == kLoginNode && has_slurm())
    return [](const Line& line) { return line.source->is_of_slurm(); };
  const Culprit where =
      place.empty() || place == "all" ? Culprit{} : Culprit::parse(place, roster());
  return [where](const Line& line) {
    const Source& source = *line.source;
    if (where.rank && source.rank) return source.rank == where.rank;
    // A line of a shared log that names no rank may be this rank's, or about it.
    return (!where.node || source.node == where.node) &&
           (!where.rank || !source.is_log || source.is_shared_by_ranks());
  };
}

// A rerun may have other nodes than the plan.
Roster DrillCommands::roster() const {
  return drill_.plan().recorded ? drill_.plan().roster() : roster_of(result().world);
}

int DrillCommands::rank_at(std::string_view place) const {
  const Culprit where = place.empty() ? Culprit{} : Culprit::parse(place, roster());
  if (where.rank || !where.node) return where.rank.value_or(0);
  return find_named("node", *where.node, result().world.nodes, &Node::name).first_rank;
}

void DrillCommands::show_found(const std::vector<const Line*>& lines) {
  show_lines(screen_, lines);
  if (lines.empty()) screen_.line({{"No such lines.", Style::kDim}});
}

// A script gets every line, as does a learner who names a place or asks for them all.
bool DrillCommands::folds(std::string_view place) const {
  return place.empty() && screen_.is_terminal() && is_worth_folding(evidence());
}

void DrillCommands::show_folded(std::string_view command, const std::vector<const Line*>& lines,
                                std::optional<std::ptrdiff_t> last_rows) {
  std::vector<AlikeLines> folded = fold_alike(lines);
  const std::ptrdiff_t rows = std::ssize(folded);
  const std::ptrdiff_t hidden = rows - std::min(rows, last_rows.value_or(rows));
  if (hidden == 0 && rows == std::ssize(lines)) return show_found(lines);
  folded.erase(folded.begin(), folded.begin() + hidden);
  show_alike_lines(screen_, folded);
  screen_.paragraph(
      {fmt::format("{} are folded into {}{}. '{} all', or a rank or node, shows each line.",
                   counted(lines.size(), "line"), rows,
                   hidden > 0 ? fmt::format(", and the first {} are hidden", hidden) : "", command),
       Style::kDim});
}

void DrillCommands::show_logs(std::string_view rest) {
  const bool whole = rest == "all" || rest.ends_with(" all");
  const std::string_view place = whole ? trim(rest.substr(0, rest.size() - 3)) : rest;
  const Filter here = place_filter(place);
  auto lines = select([&](const Line& line) { return line.source->is_log && here(line); });
  if (whole || lines.empty()) return show_found(lines);
  if (folds(place)) {
    std::erase_if(lines, [](const Line* line) { return is_cpp_frame(*line); });
    return show_folded("logs", lines, kScreenful);
  }
  const std::ptrdiff_t hidden = screen_.is_terminal() ? lines_before_last_screenful(lines) : 0;
  lines.erase(lines.begin(), lines.begin() + hidden);
  show_lines_folded(screen_, lines);
  if (hidden > 0) {
    screen_.line({{fmt::format("Hidden: the first {}. 'logs {}{}all' shows them.",
                               counted(hidden, "line"), place, place.empty() ? "" : " "),
                   Style::kDim}});
  }
}

void DrillCommands::show_errors(std::string_view place) {
  const Filter here = place_filter(place);
  const auto lines =
      select([&](const Line& line) { return level_of(line) != Level::kPlain && here(line); });
  return folds(place) ? show_folded("errors", lines) : show_found(lines);
}

void DrillCommands::show_tracebacks(std::string_view place) {
  const Filter here = place_filter(place);
  std::vector<Traceback> found = tracebacks_in(evidence().lines());
  std::erase_if(found, [&](const Traceback& each) { return !here(*each.lines.front()); });
  for (const Traceback& each : found) show_traceback(screen_, each);
  if (!found.empty()) return;
  screen_.paragraph({result().state.all_exited()
                         ? "No traceback was printed."
                         : "No traceback has been printed. torchrun prints its summary only when "
                           "the job ends.",
                     Style::kDim});
}

void DrillCommands::show_around(std::string_view number) {
  const Line& centre = line_numbered(number);
  // A folded stack is shown to its end, however long it is.
  int last = centre.line_in_file;
  for (const Line& line : evidence().lines()) {
    if (line.source->path == centre.source->path && line.line_in_file == last && is_cpp_frame(line))
      ++last;
  }
  last = std::max(last - 1, centre.line_in_file + kContextLines);
  show_found(select([&](const Line& line) {
    return line.source->path == centre.source->path &&
           line.line_in_file >= centre.line_in_file - kContextLines && line.line_in_file <= last;
  }));
}

void DrillCommands::show_file(const std::string& name, std::string_view place) {
  const Filter here = place_filter(place);
  const auto lines =
      select([&](const Line& line) { return line.source->name == name && here(line); });
  if (name == "collectives" && place.empty()) return show_collectives(screen_, lines);
  return folds(place) ? show_folded(name == "kernel" ? "dmesg" : name, lines) : show_found(lines);
}

}  // namespace rankdrill
