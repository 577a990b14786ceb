// The commands that change something. Those that only read are in drill_commands.cpp.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"
#include "runner/run/nsight_recording.h"
#include "runner/screen/views/job_view.h"
#include "runner/screen/views/tuning_view.h"
#include "runner/terminal/drill_commands.h"
#include "runner/terminal/node_commands.h"
#include "runner/terminal/repair_view.h"

namespace rankdrill {
namespace {

constexpr int kCommandSeconds = 5, kScriptSeconds = 60;

constexpr std::array kSlurmDiagnostics = {"sinfo", "squeue", "sacct", "scontrol"};
constexpr std::array kSlurmActions = {"srun", "sbatch", "scancel"};

}  // namespace

void DrillCommands::add_actions(const Strings& nodes) {
  commands_.push_back({"on", "NODE COMMAND", "run a shell command on a live node", nodes,
                       [this](auto rest) { run_on_node(rest); }});
  commands_.push_back({"shell", "NODE", "open a shell on a node, to investigate or to repair it",
                       nodes, [this](auto place) { log_in(place); }});
  Strings settings = Settings::names();
  settings.emplace_back("NCCL_DEBUG");
  for (std::string& name : settings) name += "=";
  if (drill_.plan().world.job_offers(Capability::kPyTorch)) {
    settings.insert(settings.end(), {"CUDA_LAUNCH_BLOCKING=1", "PROFILER=torch",
                                     "PYTORCH_CUDA_ALLOC_CONF=", "TORCH_DISTRIBUTED_DEBUG=DETAIL"});
  }
  commands_.push_back({"rerun", "[KEY=VALUE]...",
                       "run the job again here, or on fresh nodes with new settings", settings,
                       [this](auto rest) { rerun(rest); }});
  commands_.push_back({"read",
                       "RUN",
                       "switch to another run's evidence; the first run is 0",
                       {},
                       [this](auto number) { choose_run(number); }});
}

bool DrillCommands::has_slurm() const {
  return drill_.result().evidence.scheduler() == Scheduler::kSlurm;
}

// The actions are here for `help` and for completion. run() passes their whole line on.
void DrillCommands::add_slurm_commands() {
  for (const char* name : kSlurmActions) {
    commands_.push_back({name, "ARGUMENT...", "Slurm's own, on the login node"});
  }
  for (CommandSpec& each : commands_) {
    if (std::ranges::count(kSlurmDiagnostics, each.name) == 0) continue;
    each.usage = "[ARGUMENT...]";
    each.purpose += "; with arguments, it runs now";
    each.run = [this, name = each.name](auto) {
      show_file(name, "");
      if (drill_.cluster() == nullptr) return;
      screen_.line(
          {{fmt::format("That was saved with the run. 'on login {}' asks Slurm now.", name),
            Style::kDim}});
    };
  }
}

bool DrillCommands::is_for_slurm(std::string_view line) const {
  const CommandSpec* command = find(line);
  if (command == nullptr || !has_slurm()) return false;
  return std::ranges::count(kSlurmActions, command->name) > 0 ||
         (std::ranges::count(kSlurmDiagnostics, command->name) > 0 && split_words(line).size() > 1);
}

void DrillCommands::run_on_login_node(std::string_view line) {
  if (drill_.cluster() == nullptr)
    throw BadInput("the nodes are gone, and only their saved evidence is left");
  run_on(screen_, *drill_.cluster(), node_called(kLoginNode), std::string(line), kScriptSeconds);
}

void DrillCommands::add_alert_and_hint() {
  commands_.push_back({"alert", "", "the alert that started this incident", {}, [this](auto) {
                         show_alert(screen_, drill_.plan());
                       }});
  if (!drill_.attempt().can(LearnerAction::kTakeHint)) return;
  commands_.push_back({"hint",
                       "",
                       fmt::format("take the next of three hints; each costs {} points", kHintCost),
                       {},
                       [this](auto) { show_hints(); }});
}

// A spare and the login node have no ranks, and so are in no roster.
Node DrillCommands::node_called(std::string_view place) const {
  const World& world =
      drill_.cluster() != nullptr ? drill_.cluster()->nodes().world() : drill_.result().world;
  if (place == kLoginNode && has_slurm()) return world.login_node();
  const auto named = std::ranges::find(world.nodes, place, &Node::name);
  if (named != world.nodes.end()) return *named;
  const auto name = place.empty() ? std::nullopt : Culprit::parse(place, roster_of(world)).node;
  if (!name) throw BadInput("name a node, as in: on node0 ss -ltnp, or: shell node0");
  return find_named("node", *name, world.nodes, &Node::name);
}

void DrillCommands::run_on_node(std::string_view rest) {
  const Strings words = split_words(rest);
  const Node node = node_called(words.empty() ? "" : words[0]);
  if (words.size() < 2)
    throw BadInput(fmt::format("say what to run, as in: on {} ss -ltnp", node.name));
  if (LiveCluster* cluster = drill_.cluster()) {
    return run_on(screen_, *cluster, node, std::string(trim(rest.substr(words[0].size()))),
                  node.name == kLoginNode ? kScriptSeconds : kCommandSeconds);
  }
  const CommandSpec* saved = find(words[1]);
  if (saved == nullptr || saved->usage != "[NODE]") {
    throw BadInput(fmt::format(
        "the nodes are gone, and no output of '{}' was saved; 'help' lists what was", words[1]));
  }
  screen_.line({{"The nodes are gone. This was saved while they were up:", Style::kDim}});
  saved->run(node.name);
}

void DrillCommands::log_in(std::string_view place) {
  const Node node = node_called(place);
  // Piped lines up to "exit" are the shell's, even if there turns out to be none.
  std::string script;
  while (!prompt_.is_interactive()) {
    const auto line = prompt_.read(node.name, {});
    if (line.value_or("exit") == "exit") break;
    script += *line + "\n";
  }
  if (drill_.cluster() == nullptr)
    throw BadInput("the nodes are gone, and only their saved evidence is left");
  if (!prompt_.is_interactive())
    return run_on(screen_, *drill_.cluster(), node, script, kScriptSeconds);
  open_shell(screen_, *drill_.cluster(), node, idle_limit_);
}

void DrillCommands::rerun(std::string_view settings) {
  std::vector<Assignment> changes;
  for (const std::string& word : split_words(settings)) changes.push_back(Assignment::parse(word));
  try {
    if (changes.empty() && drill_.cluster() != nullptr) {
      drill_.rerun_in_place();
    } else {
      if (drill_.cluster() != nullptr && drill_.cluster()->is_touched()) {
        screen_.line({{"This runs on fresh nodes, without the changes that you made by hand.",
                       Style::kDim}});
      }
      drill_.experiment(std::move(changes));
    }
  } catch (const CannotRun& error) {
    throw BadInput(error.what());  // The drill itself can go on.
  }
  show_rerun();
  show_why_no_repair(screen_, drill_);
}

void DrillCommands::profile(int rank) {
  if (can_record_with_nsight(result().platform) && !fs::exists(result().paths.nsight()) &&
      !evidence().metrics().empty()) {
    screen_.line({{"Recording the job with Nsight Systems, on fresh nodes with these settings.",
                   Style::kDim}});
    try {
      record_with_nsight(drill_.plan(), result());
    } catch (const CannotRun& error) {
      screen_.paragraph({error.what(), Style::kBad});  // The job's own figures still stand.
    }
  }
  show_profile(screen_, result(), rank);
}

void DrillCommands::show_rerun() {
  reading_ = drill_.results().size() - 1;
  screen_.line({outcome_text(result())});
  if (const Table rows = comparison_table(drill_.plan(), drill_.result(), result());
      rows.size() > 1)
    screen_.table(rows);
  const std::vector<Line>& lines = evidence().lines();
  if (const auto first = std::ranges::find(lines, Level::kError, level_of); first != lines.end()) {
    show_lines(screen_, {&*first});
  }
  screen_.line(
      {{fmt::format("Commands now show this run, number {}. 'read 0' returns to the first run.",
                    reading_),
        Style::kDim}});
}

void DrillCommands::choose_run(std::string_view number) {
  reading_ = parse_integer("a run", number, 0, static_cast<int>(drill_.results().size()) - 1);
  screen_.line({outcome_text(result())});
}

void DrillCommands::show_hints() {
  Attempt& attempt = drill_.attempt();
  attempt.require(LearnerAction::kTakeHint);
  if (attempt.hints_left() > 0) attempt.take_hint(attempt.state().hints_seen);
  int number = 0;
  for (const std::string& hint : attempt.hints()) {
    screen_.paragraph(hint,
                      {fmt::format("Hint {} of {}: ", ++number, drill_.plan().lessons.hints.size()),
                       Style::kAccent});
  }
}

}  // namespace rankdrill
