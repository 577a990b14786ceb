#include "runner/node/admin/module_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "runner/node/admin/modules.h"
#include "runner/node/admin/words.h"
#include "runner/node/modelled.h"
#include "sim/hardware/readings.h"

namespace rankdrill::admin {
namespace {

constexpr const char* kModuleFolder = "/lib/modules/virtual";

// Goes on after one that fails, and gives the worst status.
template <class Act>
int for_each_name(const Strings& names, Act act) {
  int status = 0;
  for (const std::string& name : names) status = std::max(status, act(name));
  return status;
}

int refuse_adapters_module(const char* tool, const Module& module) {
  return complain(fmt::format("{}: rankdrill does not model unloading {}", tool, module.name));
}

// What it needed goes too, unless something else uses that.
int remove_with_needs(Modules& modules, const Module& module) {
  if (!modules.is_loaded(module)) return 0;
  if (modules.use_count(module) > 0)
    return complain(fmt::format("modprobe: FATAL: Module {} is in use.", module.name));
  if (!module.is_nvidias()) return refuse_adapters_module("modprobe", module);
  modules.unload(module);
  Strings needed = module.needs;
  for (const Module& each : modules.all()) {
    if (std::ranges::count(needed, each.name) == 0 || !each.is_nvidias() ||
        modules.use_count(each) > 0)
      continue;
    modules.unload(each);
    needed.insert(needed.end(), each.needs.begin(), each.needs.end());
  }
  return 0;
}

void print_module_info(const vgpu::NodeState& node, const Module& module, const std::string& only) {
  std::vector<std::pair<std::string, std::string>> fields = {
      {"filename", fmt::format("{}/{}.ko", kModuleFolder, module.name)},
      {"depends", fmt::format("{}", fmt::join(module.needs, ","))},
      {"name", module.name}};
  if (module.is_nvidias())
    fields.insert(fields.begin() + 1, {"version", vgpu::library_release(node)});
  for (const auto& [name, value] : fields) {
    if (only.empty()) fmt::print("{:<16}{}\n", name + ":", value);
    if (only == name) fmt::print("{}\n", value);
  }
}

}  // namespace

int lsmod(vgpu::NodeState& node, const Strings& arguments) {
  say_modelled("lsmod");
  if (!Words("lsmod", arguments, {}).operands.empty()) return complain("Usage: lsmod");
  const Modules modules(node);
  fmt::print("Module                  Size  Used by\n");
  for (const Module& each : modules.all()) {
    if (!modules.is_loaded(each)) continue;
    const std::string line =
        fmt::format("{:<19} {:>8}  {} {}", each.name, each.bytes, modules.use_count(each),
                    fmt::join(modules.dependants(each), ","));
    fmt::print("{}\n", trim(line));
  }
  return 0;
}

int modinfo(vgpu::NodeState& node, const Strings& arguments) {
  say_modelled("modinfo");
  const Words words("modinfo", arguments, {{'F', "field", true}});
  const std::string field = words.has("field") ? words.options.at("field").back() : "";
  if (words.operands.empty()) return complain("modinfo: ERROR: missing module or filename.");
  const Modules modules(node);
  return for_each_name(words.operands, [&](const std::string& name) {
    const Module* const module = modules.find(name);
    if (module == nullptr)
      return complain(fmt::format("modinfo: ERROR: Module {} not found.", name));
    print_module_info(node, *module, field);
    return 0;
  });
}

int modprobe(vgpu::NodeState& node, const Strings& arguments) {
  say_modelled("modprobe");
  Words words("modprobe", arguments, {{'r', "remove"}, {'a', "all"}});
  if (words.operands.empty()) return complain("modprobe: ERROR: missing parameters.");
  const bool removes = words.has("remove");
  // Without -a or -r, the words after the first are that module's parameters.
  if (!removes && !words.has("all")) words.operands.resize(1);
  Modules modules(node);
  return for_each_name(words.operands, [&](const std::string& name) {
    const Module* const module = modules.find(name);
    if (module == nullptr) {
      return complain(fmt::format("modprobe: FATAL: Module {} not found{}", name,
                                  removes ? "." : std::string(" in directory ") + kModuleFolder));
    }
    if (removes) return remove_with_needs(modules, *module);
    modules.load(*module);
    return 0;
  });
}

int rmmod(vgpu::NodeState& node, const Strings& arguments) {
  say_modelled("rmmod");
  const Words words("rmmod", arguments, {});
  if (words.operands.empty()) return complain("rmmod: ERROR: missing module name.");
  Modules modules(node);
  return for_each_name(words.operands, [&](const std::string& name) {
    const Module* const module = modules.find(name);
    if (module == nullptr || !modules.is_loaded(*module))
      return complain(fmt::format("rmmod: ERROR: Module {} is not currently loaded", name));
    if (modules.use_count(*module) > 0) {
      const Strings users = modules.dependants(*module);
      return complain(fmt::format("rmmod: ERROR: Module {} is in use{}{}", module->name,
                                  users.empty() ? "" : " by: ", fmt::join(users, " ")));
    }
    if (!module->is_nvidias()) return refuse_adapters_module("rmmod", *module);
    modules.unload(*module);
    return 0;
  });
}

}  // namespace rankdrill::admin
