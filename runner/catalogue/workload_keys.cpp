#include "runner/catalogue/workload_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/machine/frameworks.h"
#include "runner/workload/registry.h"

namespace rankdrill {
namespace {

constexpr const char* kEveryFramework = "frameworks";

// Nodes are moved and never copied, since a copy would forget its line in the file.
void overlay(toml::table& own, toml::table& base, bool is_top_level) {
  for (auto&& [name, value] : own) {
    toml::node* const old = base.get(name);
    const bool merges = is_top_level || name == "vary" || name == "job";
    if (old != nullptr && merges && old->is_table() && value.is_table()) {
      overlay(*value.as_table(), *old->as_table(), false);
    } else if (old != nullptr && merges && old->is_array_of_tables() &&
               value.is_array_of_tables()) {
      for (toml::node& item : *value.as_array()) old->as_array()->push_back(std::move(item));
    } else {
      base.insert_or_assign(name, std::move(value));
    }
  }
}

// The keys that the workload with this one reads, the most general first.
Strings keys_read_with(const std::string& key) {
  if (key.empty()) return {};
  const bool is_framework = std::ranges::count(all_frameworks(), key, &Framework::name) > 0;
  return is_framework ? Strings{"pytorch", kEveryFramework, key} : Strings{key};
}

// Returns whether the workload has this table at all.
bool rewrite_table(toml::table& table, const Strings& keys, bool is_top_level) {
  static const Strings all_keys = [] {
    Strings all = names_of(keyed_workloads(), &WorkloadProfile::scenario_key);
    all.emplace_back(kEveryFramework);
    return all;
  }();
  for (const std::string& key : all_keys) {
    const toml::node* const own = table.get(key);
    if (own != nullptr && !own->is_table() && !own->is_boolean() &&
        !(is_top_level && own->is_string()))
      Entry(*own, key).fail(fmt::format("'{}' must be a table, true or false", key));
  }

  bool is_kept = keys.empty() || table["only"] != "built-in";
  for (const std::string& key : keys) {
    toml::node* const own = table.get(key);
    if (own == nullptr) continue;
    is_kept = includes_workload(*own);
    if (own->is_table()) overlay(*own->as_table(), table, is_top_level);
  }
  for (const std::string& key : all_keys) table.erase(key);
  return is_kept;
}

}  // namespace

const std::vector<WorkloadProfile>& keyed_workloads() {
  static const std::vector<WorkloadProfile> profiles = [] {
    std::vector<WorkloadProfile> all;
    for (const WorkloadEntry& each : all_workloads())
      all.push_back(each.make({each.name})->profile());
    std::erase_if(all, [](const WorkloadProfile& each) { return each.scenario_key.empty(); });
    for (const Framework& each : all_frameworks())
      all.push_back(make_workload({.name = "pytorch", .framework = each.name})->profile());
    return all;
  }();
  return profiles;
}

bool includes_workload(const toml::node& value) {
  return !value.is_string() && value.value_or(true);
}

// An owner is rewritten before its lists, so that what one key adds to them can have another.
void rewrite_for_workload(toml::table& scenario, const std::string& key) {
  const Strings keys = keys_read_with(key);
  const auto rewrite_list = [&](toml::table& owner, const char* name) {
    toml::array* const list = owner[name].as_array();
    if (list == nullptr) return;
    for (auto item = list->begin(); item != list->end();) {
      const bool is_kept = !item->is_table() || rewrite_table(*item->as_table(), keys, false);
      item = is_kept ? item + 1 : list->erase(item);
    }
  };
  rewrite_table(scenario, keys, true);
  for (const char* name : {"fault", "sign", "option", "fix", "question"})
    rewrite_list(scenario, name);
  if (toml::array* const variants = scenario["look"].as_array()) {
    for (toml::node& node : *variants) {
      if (!node.is_table()) continue;
      toml::table& variant = *node.as_table();
      // A variant keeps its place, by which a compound incident names it.
      if (!rewrite_table(variant, keys, true)) variant.insert_or_assign("only", "command");
      rewrite_list(variant, "sign");
    }
  }
}

}  // namespace rankdrill
