#include "runner/catalogue/catalogue.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/files/folders.h"
#include "runner/files/toml_reader.h"

namespace rankdrill {

Catalogue::Catalogue(const std::optional<fs::path>& folder, Layout layout)
    : folder_(folder), layout_(layout) {
  std::error_code unreadable;
  if (folder && !fs::is_directory(*folder, unreadable)) {
    throw BadInput(fmt::format("--scenarios: there is no folder {}", folder->string()));
  }
}

std::vector<Scenario> Catalogue::all() const {
  check_site_causes();
  std::vector<Scenario> scenarios = builtin_scenarios(Scenario::kNoVariant);
  std::vector<Scenario> added = own();
  std::erase_if(scenarios, [&](const Scenario& each) {
    return is_replaceable(each.id) && std::ranges::count(added, each.id, &Scenario::id) > 0;
  });
  std::ranges::move(added, std::back_inserter(scenarios));
  std::ranges::stable_sort(scenarios, {}, &Scenario::id);
  const auto twin = std::ranges::adjacent_find(scenarios, {}, &Scenario::id);
  if (twin != scenarios.end()) {
    throw BadInput(fmt::format("{} has the id '{}', and so has {}; change one",
                               twin[1].file.string(), twin->id, twin->file.string()));
  }
  return scenarios;
}

Scenario Catalogue::find(const std::string& id_or_path) const {
  if (names_a_path(id_or_path)) return Scenario(id_or_path, layout_);
  if (auto scenario = builtin_scenario(id_or_path); scenario && !is_replaceable(id_or_path))
    return *scenario;  // Without reading the rest.
  const std::vector<Scenario> scenarios = all();
  return find_named("scenario", id_or_path, scenarios, &Scenario::id);
}

// One that is written for some other layout than the usual one is still listed.
std::vector<Scenario> Catalogue::own() const {
  std::vector<Scenario> scenarios;
  for (const fs::path& file :
       toml_files_under(fs::absolute(folder_ ? *folder_ : data_home() / "scenarios"))) {
    try {
      scenarios.emplace_back(file);
    } catch (const BadInput&) {
      scenarios.emplace_back(file, layout_);
    }
  }
  return scenarios;
}

}  // namespace rankdrill
