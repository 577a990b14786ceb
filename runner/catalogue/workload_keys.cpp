#include "runner/catalogue/workload_keys.h"

#include <fmt/format.h>

#include "runner/workload/registry.h"

namespace rankdrill {
namespace {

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

// Returns whether the workload has this table at all.
bool rewrite_table(toml::table& table, const std::string& key, bool is_top_level) {
  bool is_kept = key.empty() || table["only"] != "built-in";
  for (const std::string& each : workload_keys()) {
    toml::node* const own = table.get(each);
    if (own == nullptr) continue;
    if (!own->is_table() && !own->is_boolean() && !(is_top_level && own->is_string()))
      Entry(*own, each).fail(fmt::format("'{}' must be a table, true or false", each));
    if (each == key) is_kept = includes_workload(*own);
    if (each == key && own->is_table()) overlay(*own->as_table(), table, is_top_level);
    table.erase(each);
  }
  return is_kept;
}

}  // namespace

const Strings& workload_keys() {
  static const Strings keys = [] {
    Strings all;
    for (const WorkloadEntry& each : all_workloads()) {
      if (std::string key = each.make({each.name})->profile().scenario_key; !key.empty())
        all.push_back(std::move(key));
    }
    return all;
  }();
  return keys;
}

bool includes_workload(const toml::node& value) {
  return !value.is_string() && value.value_or(true);
}

void rewrite_for_workload(toml::table& scenario, const std::string& key) {
  const auto rewrite_list = [&](toml::table& owner, const char* name) {
    toml::array* const list = owner[name].as_array();
    if (list == nullptr) return;
    for (auto item = list->begin(); item != list->end();) {
      const bool is_kept = !item->is_table() || rewrite_table(*item->as_table(), key, false);
      item = is_kept ? item + 1 : list->erase(item);
    }
  };
  for (const char* name : {"fault", "sign", "option", "fix", "question"})
    rewrite_list(scenario, name);
  if (toml::array* const variants = scenario["look"].as_array()) {
    for (toml::node& node : *variants) {
      if (!node.is_table()) continue;
      toml::table& variant = *node.as_table();
      rewrite_list(variant, "sign");
      // A variant keeps its place, by which a compound incident names it.
      if (!rewrite_table(variant, key, true)) variant.insert_or_assign("only", "command");
    }
  }
  rewrite_table(scenario, key, true);
}

}  // namespace rankdrill
