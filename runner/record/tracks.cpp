#include "runner/record/tracks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/random.h"
#include "runner/files/folders.h"
#include "runner/machine/pytorch_wheels.h"

namespace rankdrill {

std::vector<Track> all_tracks() {
  const fs::path file = scenario_folder() / "tracks.json";
  try {
    std::vector<Track> tracks;
    for (const nlohmann::json& each : nlohmann::json::parse(read_file(file)))
      tracks.push_back({each.at("id"), each.at("title"), each.at("summary"), each.at("scenarios")});
    return tracks;
  } catch (const std::exception& error) {
    throw CannotRun(fmt::format("cannot read the tracks in {}: {}", file.string(), error.what()));
  }
}

bool needs_pytorch(const Track& track) {
  return std::ranges::all_of(track.scenarios, [](const std::string& id) {
    const std::optional<Scenario> scenario = builtin_scenario(id);
    return scenario && scenario->cause->needs_pytorch;
  });
}

std::vector<Selection> drills_of(const Track& track, Seed seed, const DrillTarget& target) {
  // Shuffled first, so that those who can run different drills get the rest in the same order.
  Strings ids = track.scenarios;
  Random(seed, "track").shuffle(ids);
  std::vector<Selection> drills;
  for (const std::string& id : ids) {
    const std::optional<Scenario> scenario = builtin_scenario(id);
    if (!scenario)
      throw CannotRun(fmt::format("the track '{}' lists '{}', which is no scenario", track.id, id));
    if (const auto plan = target.plan_for(*scenario, seed))
      drills.push_back({*scenario, plan->seed});
  }
  if (drills.empty() && !target.platform.offers(Capability::kPyTorch) && needs_pytorch(track)) {
    throw CannotRun(fmt::format("the track '{}' needs the PyTorch job (--workload pytorch). {}",
                                track.id, how_to_get_pytorch()));
  }
  if (drills.empty()) {
    throw CannotRun(fmt::format(
        "no drill of the track '{}' runs here; 'rankdrill list --where' shows what each needs",
        track.id));
  }
  return drills;
}

std::vector<Selection> exam_drills(const std::vector<Scenario>& scenarios, Seed seed,
                                   const DrillTarget& target) {
  std::vector<Scenario> left = scenarios_to_draw_from(scenarios, target.platform);
  // A healthy job is the only member of its family, so it would appear in most exams.
  std::erase_if(left, [](const Scenario& each) { return each.cause->no_fault; });
  Random random(seed, "exam");
  random.shuffle(left);
  std::vector<Selection> drills;
  std::map<std::string_view, int> taken;
  while (!left.empty() && std::cmp_less(drills.size(), kExamDrills)) {
    const auto next = std::ranges::min_element(
        left, {}, [&](const Scenario& each) { return taken[each.cause->family]; });
    if (const auto plan = target.plan_for(*next, seed); plan && !plan->next) {
      drills.push_back({*next, plan->seed});
      ++taken[next->cause->family];
    }
    left.erase(next);
  }
  if (drills.empty()) throw BadInput(kNothingToPick);
  random.shuffle(drills);  // Or the large families would tend to come first.
  return drills;
}

}  // namespace rankdrill
