#include "runner/node/node_tests/all_reduce/placement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <string_view>

#include "base/errors.h"
#include "base/files.h"
#include "base/random.h"
#include "faults/world.h"

namespace rankdrill::all_reduce {
namespace {

// Below NCCL's RAS port, the jobs' master ports and those that the kernel hands out.
constexpr int kFirstPort = 20'000, kLastPort = 27'999;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// One name, or one with ranges such as "node[3,07-11]".
void add_hosts(const std::string& pattern, Strings& hosts) {
  const std::size_t open = pattern.find('[');
  if (open == std::string::npos) return hosts.push_back(pattern);
  const std::size_t close = pattern.find(']', open);
  if (close == std::string::npos) throw BadInput(fmt::format("'{}' lacks a ']'", pattern));
  for (const std::string& range : split_at(pattern.substr(open + 1, close - open - 1), ',')) {
    const std::string what = fmt::format("a number in '{}'", pattern);
    const std::string from = range.substr(0, range.find('-'));
    const int first = parse_integer(what, from, 0, 999'999);
    const int last = from == range ? first
                                   : parse_integer(what, range.substr(from.size() + 1), first,
                                                   first + Layout::kMostNodes - 1);
    for (int number = first; number <= last; ++number) {
      hosts.push_back(fmt::format("{}{:0{}}{}", pattern.substr(0, open), number, from.size(),
                                  pattern.substr(close + 1)));
    }
  }
}

// As Slurm writes a list of nodes: "node0,node[3,7-11]".
Strings expand_hosts(std::string_view list) {
  Strings hosts;
  std::string pattern;
  bool is_in_brackets = false;
  for (const char c : list) {
    if (c == '[' || c == ']') is_in_brackets = c == '[';
    if (c != ',' || is_in_brackets) {
      pattern += c;
    } else {
      add_hosts(pattern, hosts);
      pattern.clear();
    }
  }
  add_hosts(pattern, hosts);
  const std::set<std::string> distinct(hosts.begin(), hosts.end());
  if (hosts.empty() || distinct.contains("") || distinct.size() < hosts.size())
    throw BadInput(fmt::format("'{}' must name each node once, as in node0,node[2-3]", list));
  return hosts;
}

Placement among_hosts(const std::string& list) {
  Placement placement{.hosts = expand_hosts(list)};
  const auto own = std::ranges::find(placement.hosts, this_host_name());
  if (own == placement.hosts.end())
    throw BadInput(fmt::format("this is {}, which is not in HOSTS={}", this_host_name(), list));
  placement.process = static_cast<int>(own - placement.hosts.begin());
  placement.processes = static_cast<int>(placement.hosts.size());
  placement.id = fmt::to_string(fmt::join(placement.hosts, ","));
  return placement;
}

Placement in_slurm_step(const std::string& list) {
  const auto number = [](const char* name, int least, int most) {
    return parse_integer(name, variable(name), least, most);
  };
  const int tasks = number("SLURM_NTASKS", 1, Layout::kMostRanks);
  return {.process = number("SLURM_PROCID", 0, tasks - 1),
          .processes = tasks,
          .local_process = number("SLURM_LOCALID", 0, tasks - 1),
          .hosts = expand_hosts(list),
          .id = variable("SLURM_JOB_ID") + "." + variable("SLURM_STEP_ID")};
}

}  // namespace

Placement Placement::from_environment() {
  const std::string hosts = variable("HOSTS");
  const std::string step = variable("SLURM_STEP_NODELIST");
  if (hosts.empty() && step.empty()) return {};
  Placement placement = hosts.empty() ? in_slurm_step(step) : among_hosts(hosts);
  Random random(0, placement.id);
  const std::string port = variable("TEST_PORT");
  placement.port = port.empty() ? random.between(kFirstPort, kLastPort)
                                : parse_integer("TEST_PORT", port, 1, UINT16_MAX);
  placement.id = std::to_string(random.next());
  return placement;
}

std::string Placement::name_of(int other) const {
  return std::ssize(hosts) == processes ? hosts.at(other) : fmt::format("task {}", other);
}

}  // namespace rankdrill::all_reduce
