// All that a learner may read in a run folder, with one number for every line.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "runner/cluster/address_map.h"
#include "runner/files/run_paths.h"
#include "sim/train/step_metrics.h"

namespace rankdrill {

struct Source {
  std::string path;  // Within the run folder.
  std::string node;  // Empty for the settings.
  std::string name;  // The file's, without its extension: "rank-2", "launcher", "env".
  std::optional<int> rank;
  bool is_log;
  // Of a real incident. A file there has a source for each process that wrote to it, and one whose
  // node is not known has none.
  bool is_recorded = false;

  // Whether all of a node's ranks write to it, each in its own way.
  bool is_shared_by_ranks() const { return name == "command" || name == "torchrun"; }
  // Whether its lines are those of the Slurm that ran on the drill's own nodes.
  bool is_of_slurm() const { return !is_recorded && node == kLoginNode; }
};

// From its path within a run folder.
Source source_at(const fs::path& path);

struct Line {
  int number;  // Across the whole evidence, from 1.
  const Source* source;
  int line_in_file;
  // When it was printed or, for a diagnostic, when its command ran. Empty if that is not known.
  std::string time;
  std::string text;
  std::string nominal;           // The same in a scenario's words, if those differ.
  bool time_is_arrival = false;  // It is when the launcher read the line.
};

class Evidence {
 public:
  explicit Evidence(const RunPaths& paths, AddressMap address_map = {});
  // Of a recording. The lines come a file at a time, and point at the sources. It merges and
  // numbers them.
  Evidence(std::deque<Source> sources, std::vector<Line> lines);
  // Lines point at their sources, so there is no copy.
  Evidence(Evidence&&) noexcept = default;
  Evidence& operator=(Evidence&&) = default;

  // The logs merged by time, then the settings, then each node's diagnostics. None is blank.
  const std::vector<Line>& lines() const { return lines_; }
  const std::vector<StepMetrics>& metrics() const { return metrics_; }

  const AddressMap& address_map() const { return address_map_; }
  Scheduler scheduler() const;

 private:
  void number_lines();
  void add_lines(const RunPaths& paths, const Source& source);

  AddressMap address_map_;
  std::deque<Source> sources_;
  std::vector<Line> lines_;
  std::vector<StepMetrics> metrics_;
};

}  // namespace rankdrill
