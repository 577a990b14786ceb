// The commands with which a learner investigates. They work at every prompt of a drill.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runner/screen/prompt.h"
#include "runner/screen/screen.h"
#include "runner/terminal/drill_runner.h"

namespace rankdrill {

class DrillCommands {
 public:
  DrillCommands(Screen& screen, Prompt& prompt, DrillRunner& drill, Milliseconds idle_limit);
  DrillCommands(const DrillCommands&) = delete;
  DrillCommands& operator=(const DrillCommands&) = delete;

  // False if the first word is not one of these commands. Throws BadInput for a bad argument.
  bool run(std::string_view line);

  // Whether it is a command, and what follows is of the kind that the command takes.
  bool is_well_formed(std::string_view line) const;

  Strings names() const;
  // What can follow the command with which `line` starts.
  Strings arguments(std::string_view line) const;
  // A row for each command: how it is typed, and what it does.
  std::vector<Strings> help() const;

  // The run whose evidence the commands show. The first is 0.
  int current_run() const { return static_cast<int>(reading_); }
  const Evidence& evidence() const { return result().evidence; }
  // Compares the newest run with the first, and makes it the current run.
  void show_rerun();

  // In the run being read, ignoring case. `pattern` is a regular expression or plain text.
  std::vector<const Line*> search(std::string_view pattern) const;
  const Line& line_numbered(std::string_view number) const;

 private:
  struct CommandSpec {
    std::string name, usage, purpose;
    Strings arguments;
    std::function<void(std::string_view rest)> run;
  };
  using Filter = std::function<bool(const Line&)>;

  const RunResult& result() const { return drill_.results()[reading_]; }
  Roster roster() const;
  int rank_at(std::string_view place) const;
  const CommandSpec* find(std::string_view line) const;
  std::vector<const Line*> select(const Filter& filter) const;
  Filter place_filter(std::string_view place) const;
  void show_found(const std::vector<const Line*>& lines);
  bool folds(std::string_view place) const;
  void show_folded(std::string_view command, const std::vector<const Line*>& lines,
                   std::optional<std::ptrdiff_t> last_rows = std::nullopt);
  void show_logs(std::string_view rest);
  void show_errors(std::string_view place);
  void show_tracebacks(std::string_view place);
  void show_around(std::string_view number);
  void show_file(const std::string& name, std::string_view place);
  void add_metrics(const Strings& places);
  void add_diagnostics(const Strings& nodes);
  void add_actions(const Strings& nodes);
  void add_slurm_commands();
  void add_alert_and_hint();
  bool has_slurm() const;
  // For a line that starts with one of Slurm's commands, and is not just a diagnostic's name.
  bool is_for_slurm(std::string_view line) const;
  void run_on_login_node(std::string_view line);
  Node node_called(std::string_view place) const;
  void run_on_node(std::string_view rest);
  void log_in(std::string_view place);
  void profile(int rank);
  void show_hints();
  void rerun(std::string_view settings);
  void choose_run(std::string_view number);

  Screen& screen_;
  Prompt& prompt_;
  DrillRunner& drill_;
  Milliseconds idle_limit_;
  std::vector<CommandSpec> commands_;
  std::size_t reading_ = 0;
};

}  // namespace rankdrill
