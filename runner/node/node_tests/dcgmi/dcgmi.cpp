#include "runner/node/node_tests/dcgmi/dcgmi.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/node/admin/words.h"
#include "runner/node/modelled.h"
#include "runner/node/node_tests/dcgmi/diagnostic.h"
#include "runner/node/node_tests/dcgmi/tables.h"

namespace rankdrill::dcgm {
namespace {

constexpr std::string_view kUsage = R"(Usage: dcgmi diag [-r TESTS] [-i GPUS] [-p PARAMETER] [-v]
       dcgmi discovery -l

  -r, --run 1         software: the driver, and the faults that it knows of (the default)
  -r, --run 2         also memory and pcie
  -r, --run 3         also diagnostic, targeted_stress and targeted_power
  -r, --run NAME,...  software, and these tests
  -i, --entity-id     The GPUs to test, such as 0,1. The default is all
  -p, --parameters    diagnostic.test_duration=SECONDS. The default is 180
  -v, --verbose       Also shows what each test measured)";

int print_usage() {
  fmt::print("{}\n", kUsage);
  return kExitDone;
}

void refuse_operands(const admin::Words& words) {
  if (!words.operands.empty())
    throw BadInput(fmt::format("'{}' is not a flag; see --help", words.operands.front()));
}

smi::Gpus all_gpus() {
  vgpu::NodeState& node = vgpu::NodeState::of_this_node();
  smi::Gpus gpus;
  for (int index = 0; index < node.count; ++index) gpus.push_back({node, index});
  return gpus;
}

// "0,1" or "gpu:0,gpu:1".
smi::Gpus gpus_in(const std::string& list) {
  const smi::Gpus all = all_gpus();
  std::set<int> indices;
  for (const std::string& entry : split_at(list, ',')) {
    const std::string id = entry.starts_with("gpu:") ? entry.substr(4) : entry;
    indices.insert(parse_integer("a GPU's id", id, 0, static_cast<int>(all.size()) - 1));
  }
  if (indices.empty()) throw BadInput("-i names no GPU");
  smi::Gpus gpus;
  for (const int index : indices) gpus.push_back(all.at(index));
  return gpus;
}

std::vector<Check> checks_in(const std::string& request) {
  static const std::map<std::string, int> levels = {
      {"1", 1}, {"quick", 1}, {"short", 1}, {"2", 2}, {"medium", 2}, {"3", 3}, {"long", 3}};
  if (request.empty() || (to_integer(request) && !levels.contains(request)))
    throw BadInput(fmt::format("there is no level '{}' here; use -r 1, 2 or 3", request));
  std::vector<Check> checks = all_checks();
  int level = 1;
  std::set<std::string_view> named;
  for (const std::string& word : split_at(lowercase(request), ',')) {
    if (levels.contains(word)) {
      level = std::max(level, levels.at(word));
    } else {
      named.insert(find_named("test", word, checks, &Check::name).name);
    }
  }
  std::erase_if(
      checks, [&](const Check& each) { return each.level > level && !named.contains(each.name); });
  return checks;
}

int duration_in(const std::string& parameter) {
  constexpr std::string_view kName = "diagnostic.test_duration=";
  if (!parameter.starts_with(kName))
    throw BadInput(fmt::format("the only parameter here is {}SECONDS, not '{}'", kName, parameter));
  return parse_integer("test_duration", parameter.substr(kName.size()), 1, 86'400);
}

int diag(const Strings& arguments) {
  const admin::Words words("dcgmi diag", arguments,
                           {{'r', "run", true},
                            {'i', "entity-id", true},
                            {'p', "parameters", true},
                            {'v', "verbose"},
                            {'h', "help"}});
  if (words.has("help")) return print_usage();
  refuse_operands(words);
  const auto value = [&](const char* flag) { return words.options.at(flag).back(); };
  Diagnostic diagnostic{.gpus = words.has("entity-id") ? gpus_in(value("entity-id")) : all_gpus(),
                        .checks = checks_in(words.has("run") ? value("run") : "1"),
                        .is_verbose = words.has("verbose")};
  if (words.has("parameters")) diagnostic.diagnostic_seconds = duration_in(value("parameters"));
  return diagnostic.run();
}

int discovery(const Strings& arguments) {
  const admin::Words words("dcgmi discovery", arguments, {{'l', "list"}, {'h', "help"}});
  if (words.has("help")) return print_usage();
  refuse_operands(words);
  if (!words.has("list")) throw BadInput("discovery needs -l");
  const vgpu::DriverState& driver = vgpu::NodeState::of_this_node().driver;
  smi::Gpus active;
  for (const smi::Gpu& gpu : all_gpus()) {
    if (driver.is_loaded && !driver.is_mismatched() && !vgpu::is_lost(gpu.state()))
      active.push_back(gpu);
  }
  print_discovery(active);
  return kExitDone;
}

}  // namespace

int dcgmi(const Strings& arguments) {
  say_modelled("dcgmi");
  if (arguments.empty() || arguments[0] == "-h" || arguments[0] == "--help") return print_usage();
  const Strings rest(arguments.begin() + 1, arguments.end());
  return choose("subsystem", arguments[0], {"diag", "discovery"}) == 0 ? diag(rest)
                                                                       : discovery(rest);
}

}  // namespace rankdrill::dcgm
