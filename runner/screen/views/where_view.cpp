#include "runner/screen/views/where_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/catalogue/availability.h"
#include "runner/files/toml_reader.h"

namespace rankdrill {
namespace {

// A column: the default platform, with one part changed.
struct Column {
  std::string name;
  Platform platform;
  bool is_workload = false;
};

// The clusters and the devices are judged with the PyTorch job if nothing else runs the drill.
std::vector<Column> columns(bool for_pytorch = false) {
  Platform usual;
  const std::string usual_hardware = usual.hardware->name();
  if (for_pytorch) usual.workload = make_workload({pytorch_workload()});
  std::vector<Column> all;
  for (const ClusterEntry& each : all_cluster_types())
    all.push_back({each.name, {.workload = usual.workload, .cluster = each.make({each.name})}});
  for (const HardwareEntry& each : all_hardware()) {
    if (each.name != usual_hardware && each.choose != nullptr)
      all.push_back({each.name, {.workload = usual.workload, .hardware = each.make({each.name})}});
  }
  for (const WorkloadEntry& each : all_workloads())
    all.push_back({each.name, {.workload = each.make({each.name})}, true});
  return all;
}

// A scenario can give the reason as the value of the workload's key.
std::string why_not_written_for(const Scenario& scenario, const std::string& key) {
  const toml::table document = parse_toml(scenario.text(), scenario.file);
  if (const auto reason = document[key].value_exact<std::string>(); reason && !reason->empty())
    return reason->ends_with('.') ? reason->substr(0, reason->size() - 1) : *reason;
  return fmt::format("{} has no '{}' key, so it has not been written for that job",
                     scenario.is_compound() ? "one of its two scenarios" : "its scenario", key);
}

std::string why_it_cannot_run(Capability missing) {
  switch (missing) {
    case Capability::kSettings:
      return "it rests on the job's settings, such as its batch, model or data, and a command "
             "takes "
             "none";
    case Capability::kHooks:
      return "its fault is a change to the job's own code or launch script";
    case Capability::kMetrics:
      return "it is judged by each rank's steps and losses, and a command reports none";
    case Capability::kInstalledNccl:
      return "its fault is in the NCCL or CUDA that rankdrill installs, and a command loads its "
             "own";
    case Capability::kPyTorch:
      return "its fault is in the PyTorch job's script, or in how that script uses PyTorch";
    default:
      return fmt::format("it needs {}", describe(missing));
  }
}

// One for each variant that does not run there.
Strings obstacles(const Scenario& scenario, const Platform& platform) {
  const WorkloadProfile profile = platform.workload->profile();
  if (!profile.scenario_key.empty() && !scenario.is_written_for(profile.scenario_key))
    // NOLINTNEXTLINE(modernize-return-braced-init-list): braces would read as a list of two.
    return Strings(scenario.variants, why_not_written_for(scenario, profile.scenario_key));
  Strings reasons;
  for (int variant = 0; variant < scenario.variants; ++variant) {
    const Plan plan = scenario.plan(variant, {}, Difficulty::kEasy, profile);
    if (const auto need = unmet_need(plan, platform.offers()))
      reasons.push_back(why_it_cannot_run(need->capability));
  }
  return reasons;
}

bool runs_in(const Scenario& scenario, const Column& column) {
  return std::ssize(obstacles(scenario, column.platform)) < scenario.variants;
}

// A job that finds its own GPUs gets virtual ones only when asked.
bool needs_device_flag(const Scenario& scenario, const Platform& platform) {
  const Plan plan = scenario.plan(0, {}, Difficulty::kEasy, platform.workload->profile());
  return !platform.offers(Capability::kInstalledNccl) &&
         needs_of_faults(plan).has(Capability::kVirtualGpus);
}

}  // namespace

Strings places_of(const Scenario& scenario) {
  Strings places;
  for (const Column& column : columns(needs_pytorch(scenario))) {
    // Only `workloads_of` names the workloads that --workload chooses.
    const bool is_a_place = !column.is_workload || !column.platform.offers(Capability::kSettings);
    if (is_a_place && runs_in(scenario, column)) places.push_back(column.name);
  }
  return places;
}

Strings workloads_of(const Scenario& scenario) {
  Strings names;
  for (const Column& column : columns()) {
    if (column.is_workload && runs_in(scenario, column)) names.push_back(column.name);
  }
  return names;
}

Strings where_table(const std::vector<Scenario>& scenarios) {
  Strings heads = names_of(columns(), &Column::name);
  heads.insert(heads.begin(), "drill");
  const auto row = [&](const Strings& cells) {
    std::string text = fmt::format("| {:26} |", cells[0]);
    for (std::size_t i = 1; i < cells.size(); ++i)
      text += fmt::format(" {:{}} |", cells[i], std::max<std::size_t>(8, heads[i].size()));
    return text;
  };
  Strings lines = {row(heads), row(Strings(heads.size(), "---"))};
  Strings notes;
  const auto noted = [&](const char* answer, const std::string& note) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    return fmt::format("{} ({})", answer, std::ranges::find(notes, note) - notes.begin() + 1);
  };
  for (const Scenario& scenario : scenarios) {
    Strings cells = {scenario.id};
    for (const Column& column : columns(needs_pytorch(scenario))) {
      const Strings reasons = obstacles(scenario, column.platform);
      if (!reasons.empty()) {
        cells.push_back(noted(std::ssize(reasons) < scenario.variants ? "some" : "no", reasons[0]));
      } else if (needs_device_flag(scenario, column.platform)) {
        cells.push_back(noted("yes", "only with --device virtual"));
      } else {
        cells.emplace_back("yes");
      }
    }
    lines.push_back(row(cells));
  }
  lines.emplace_back();
  for (std::size_t i = 0; i < notes.size(); ++i) {
    notes[i][0] = static_cast<char>(std::toupper(notes[i][0]));
    lines.push_back(fmt::format("{}. {}.", i + 1, notes[i]));
  }
  return lines;
}

}  // namespace rankdrill
