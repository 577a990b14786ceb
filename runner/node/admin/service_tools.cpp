#include "runner/node/admin/service_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/spelling.h"
#include "runner/node/admin/services.h"
#include "runner/node/admin/words.h"
#include "runner/node/modelled.h"
#include "sim/node_paths.h"

namespace rankdrill::admin {
namespace {

// The exit statuses that systemctl takes from the Linux Standard Base.
constexpr int kNotRunning = 3, kUnknownUnit = 4, kNotInstalled = 5;

struct StateNames {
  const char *mark, *active, *sub, *detail;
};

StateNames names_of_state(const Service& service) {
  constexpr auto kNames =
      std::to_array<StateNames>({{"●", "active", "running", "running"},
                                 {"○", "inactive", "dead", "dead"},
                                 {"×", "failed", "failed", "Result: exit-code"}});
  return kNames.at(service.state());
}

bool is_pattern(const std::string& name) { return name.find_first_of("*?[") != std::string::npos; }

std::string unit_named(const std::string& name) {
  return is_pattern(name) || name.ends_with(".service") ? name : name + ".service";
}

std::vector<Service> services_matching(vgpu::NodeState& node, const std::string& name) {
  std::vector<Service> services = services_of(node);
  std::erase_if(services, [&](const Service& each) {
    return fnmatch(unit_named(name).c_str(), each.unit.c_str(), 0) != 0;
  });
  return services;
}

Strings journal_lines(const vgpu::NodeState& node, const Service& service) {
  Strings lines = service.journal();
  for (std::string& line : lines) line = fmt::format("[staged] node{} {}", node.index, line);
  return lines;
}

int running_status(const Service& service) {
  return service.state() == Service::kActive ? 0 : kNotRunning;
}

const char* boot_text(const Service& service) {
  return service.is_enabled() ? "enabled" : "disabled";
}

int show_status(const vgpu::NodeState& node, const Service& service) {
  const StateNames state = names_of_state(service);
  fmt::print("{} {} - {}\n", state.mark, service.unit, service.description);
  fmt::print("     Loaded: loaded (/lib/systemd/system/{}; {}; preset: enabled)\n", service.unit,
             boot_text(service));
  fmt::print("     Active: {} ({})\n\n", state.active, state.detail);
  fmt::print("{}\n", fmt::join(journal_lines(node, service), "\n"));
  return running_status(service);
}

int start_service(const Service& service) {
  if (service.start()) return 0;
  return complain(
      fmt::format("Job for {0} failed because the control process exited with error code.\n"
                  "See \"systemctl status {0}\" and \"journalctl -xeu {0}\" for details.",
                  service.unit));
}

int answer_question(const std::string& verb, const Service& service, const Words& words) {
  const bool is_about_boot = verb == "is-enabled";
  if (!words.has("quiet"))
    fmt::print("{}\n", is_about_boot ? boot_text(service) : names_of_state(service).active);
  if (verb == "is-active") return running_status(service);
  return (is_about_boot ? service.is_enabled() : service.state() == Service::kFailed) ? 0 : 1;
}

int change_service(const std::string& verb, const Service& service, const Words& words) {
  if (verb == "enable" || verb == "disable") {
    service.set_enabled(verb == "enable");
    if (!words.has("now")) return 0;
  }
  if (verb != "start" && verb != "enable") service.stop();
  return verb == "stop" || verb == "disable" ? 0 : start_service(service);
}

int report_missing_unit(const std::string& verb, const std::string& unit) {
  if (verb == "status")
    return complain(fmt::format("Unit {} could not be found.", unit), kUnknownUnit);
  if (!verb.starts_with("is-"))
    return complain(fmt::format("Failed to {0} {1}: Unit {1} not found.", verb, unit),
                    kNotInstalled);
  fmt::print("{}\n", verb == "is-enabled" ? "not-found" : "inactive");
  return kUnknownUnit;
}

int apply_verb(vgpu::NodeState& node, const std::string& verb, const std::string& name,
               const Words& words) {
  const std::vector<Service> services = services_matching(node, name);
  if (services.empty() && !is_pattern(name)) return report_missing_unit(verb, unit_named(name));
  int status = 0;
  for (const Service& service : services) {
    if (verb == "status") {
      status = std::max(status, show_status(node, service));
    } else {
      status = std::max(status, (verb.starts_with("is-") ? answer_question : change_service)(
                                    verb, service, words));
    }
  }
  return status;
}

int list_units(vgpu::NodeState& node, bool only_failed) {
  constexpr const char* kRow = "  {:<29}{:<7}{:<9}{:<8}{}\n";
  fmt::print(kRow, "UNIT", "LOAD", "ACTIVE", "SUB", "DESCRIPTION");
  for (const Service& each : services_of(node)) {
    if (only_failed && each.state() != Service::kFailed) continue;
    const StateNames state = names_of_state(each);
    fmt::print(kRow, each.unit, "loaded", state.active, state.sub, each.description);
  }
  return 0;
}

}  // namespace

int systemctl(vgpu::NodeState& node, const Strings& arguments) {
  say_modelled("systemctl");
  const Words words(
      "systemctl", arguments,
      {{0, "now"}, {0, "failed"}, {'q', "quiet"}, {'l', "full"}, {'a', "all"}, {0, "no-pager"}});
  const std::string verb = words.operands.empty() ? "list-units" : words.operands.front();
  choose("command", verb,
         {"list-units", "status", "start", "stop", "restart", "enable", "disable", "is-active",
          "is-enabled", "is-failed", "daemon-reload"});
  if (verb == "list-units") return list_units(node, words.has("failed"));
  if (verb == "daemon-reload") return 0;
  Strings names(words.operands.begin() + 1, words.operands.end());
  if (names.empty() && verb != "status") return complain("Too few arguments.");
  if (names.empty()) names = {"*"};
  int status = 0;
  for (const std::string& name : names)
    status = std::max(status, apply_verb(node, verb, name, words));
  return status;
}

int journalctl(vgpu::NodeState& node, const Strings& arguments) {
  say_modelled("journalctl");
  const Words words("journalctl", arguments,
                    {{'u', "unit", true},
                     {'k', "dmesg"},
                     {'n', "lines", true},
                     {'b', "boot"},
                     {'x', "catalog"},
                     {'e', "pager-end"},
                     {0, "no-pager"}});
  if (!words.operands.empty())
    return complain(
        fmt::format("Failed to add match '{}': Invalid argument", words.operands.front()));
  Strings lines;
  if (!words.has("unit")) lines = split_lines(read_file(node_path::here(node_path::kKernelLog)));
  for (const std::string& name : words.has("unit") ? words.options.at("unit") : Strings{"*"}) {
    for (const Service& service : services_matching(node, name)) {
      if (!words.has("dmesg"))
        std::ranges::copy(journal_lines(node, service), std::back_inserter(lines));
    }
  }
  if (words.has("lines")) {
    const std::ptrdiff_t most =
        parse_integer("--lines", words.options.at("lines").back(), 0, INT32_MAX);
    lines.erase(lines.begin(), lines.end() - std::min(most, std::ssize(lines)));
  }
  if (lines.empty()) lines = {"-- No entries --"};
  fmt::print("{}\n", fmt::join(lines, "\n"));
  return 0;
}

}  // namespace rankdrill::admin
