#include "runner/node/nvidia_smi/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string_view>

#include "runner/node/nvidia_smi/failure.h"
#include "sim/hardware/gpu_model.h"

namespace rankdrill::smi {
namespace {

struct Flag {
  std::string_view command;  // "topo", "nvlink", or empty for nvidia-smi itself.
  std::string_view brief, full;
  std::string_view value;  // What it takes, if anything. In brackets, it may be left out.
  std::string_view help;
  std::optional<Action> action;
};

constexpr auto kFlags = std::to_array<Flag>({
    {"", "-h", "--help", "", "Print this text.", Action::kHelp},
    {"", "", "--version", "", "Print the versions of the driver and of CUDA.", Action::kVersion},
    {"", "-L", "--list-gpus", "", "List the GPUs and their UUIDs.", Action::kList},
    {"", "-i", "--id", "ID,...", "Choose GPUs by index, UUID or PCI bus id."},
    {"", "-q", "--query", "", "Report on each GPU in full.", Action::kReport},
    {"", "-d", "--display", "SECTION,...",
     "Keep -q to some of MEMORY, UTILIZATION, ECC, TEMPERATURE, POWER, CLOCK, COMPUTE, PIDS, "
     "PERFORMANCE, PAGE_RETIREMENT and ROW_REMAPPER."},
    {"", "", "--query-gpu", "FIELD,...", "Print a row for each GPU.", Action::kQueryGpus},
    {"", "", "--query-remapped-rows", "FIELD,...", "Print each GPU's count of remapped rows.",
     Action::kQueryRemappedRows},
    {"", "", "--query-compute-apps", "FIELD,...", "Print a row for each process on a GPU.",
     Action::kQueryProcesses},
    {"", "", "--help-query-gpu", "", "List the fields of those three queries.", Action::kFieldHelp},
    {"", "", "--format", "csv[,noheader][,nounits]", "Set the form of a query's rows."},
    {"", "-l", "--loop", "[SECONDS]", "Repeat until interrupted, by default every 5 seconds."},
    {"", "-lms", "--loop-ms", "MILLISECONDS", "Repeat until interrupted."},
    {"", "-pl", "--power-limit", "WATTS", "Set the power limit.", Action::kSetPowerLimit},
    {"", "-pm", "--persistence-mode", "1", "Persistence mode is always on.",
     Action::kSetPersistence},
    {"", "-r", "--gpu-reset", "", "Reset GPUs that no process is using.", Action::kReset},
    {"topo", "-m", "--matrix", "", "Show how the GPUs and adapters are connected.",
     Action::kTopology},
    {"nvlink", "-s", "--status", "", "Show each link's speed, or that it is inactive.",
     Action::kLinkStatus},
    {"nvlink", "-e", "--errorcounters", "", "Show each link's errors.", Action::kLinkErrors},
    {"nvlink", "-i", "--id", "ID,...", "Choose GPUs."},
    {"nvlink", "-l", "--link", "LINK", "Choose one link."},
});

[[noreturn]] void refuse_arguments(const std::string& problem) {
  throw Failure(Exit::kInvalidArgument, problem + " Please run 'nvidia-smi -h' for help.");
}

[[noreturn]] void refuse_combination() {
  refuse_arguments("Invalid combination of input arguments.");
}

const Flag& flag_named(std::string_view command, std::string_view name) {
  if (name == "-h" || name == "--help") return kFlags.front();
  for (const Flag& flag : kFlags) {
    if (flag.command == command && !name.empty() && (name == flag.brief || name == flag.full))
      return flag;
  }
  refuse_arguments(fmt::format("ERROR: Option {} is not recognized.", name));
}

// The value of each flag that was given.
std::map<const Flag*, std::string> read_flags(const Strings& words) {
  const bool has_command = !words.empty() && (words[0] == "topo" || words[0] == "nvlink");
  const std::string command = has_command ? words[0] : "";
  std::map<const Flag*, std::string> given;
  for (std::size_t at = has_command ? 1 : 0; at < words.size(); ++at) {
    const std::size_t equals = words[at].find('=');
    const std::string name = words[at].substr(0, equals);
    const Flag& flag = flag_named(command, name);
    std::string& value = given[&flag];
    if (equals != std::string::npos) {
      if (flag.value.empty()) refuse_combination();
      value = words[at].substr(equals + 1);
    } else if (!flag.value.empty() && at + 1 < words.size() && !words[at + 1].starts_with('-')) {
      value = words[++at];
    }
    if (value.empty() && !flag.value.empty() && !flag.value.starts_with('['))
      refuse_arguments(fmt::format("Missing value for {} argument.", name));
  }
  if (has_command && given.empty()) given.try_emplace(&kFlags.front());
  return given;
}

int number_for(const Flag& flag, const std::string& value, int least, int most) {
  const std::optional<std::int64_t> number = to_integer(value);
  if (!number || *number < least || *number > most)
    refuse_arguments(fmt::format("Invalid value '{}' for {} argument.", value, flag.brief));
  return static_cast<int>(*number);
}

void set_format(Request& request, const Strings& options) {
  request.has_header = std::ranges::count(options, "noheader") == 0;
  request.has_units = std::ranges::count(options, "nounits") == 0;
  const auto is_known = [](const std::string& each) {
    return each == "csv" || each == "noheader" || each == "nounits";
  };
  if (std::ranges::count(options, "csv") == 0 || !std::ranges::all_of(options, is_known))
    refuse_arguments("Format modifier is not recognized.");
}

void set_option(Request& request, const Flag& flag, const std::string& value) {
  const Action action = request.action;
  const bool is_query = action == Action::kQueryGpus || action == Action::kQueryRemappedRows ||
                        action == Action::kQueryProcesses;
  const bool can_repeat = is_query || action == Action::kTable || action == Action::kReport;
  if (flag.full == "--id") {
    request.ids = split_at(value, ',');
  } else if (flag.full == "--link") {
    request.link = number_for(flag, value, 0, vgpu::kNvLinksPerGpu - 1);
  } else if (flag.full == "--display" && action == Action::kReport) {
    request.sections = split_at(lowercase(value), ',');
  } else if (flag.full == "--format" && is_query) {
    set_format(request, split_at(value, ','));
  } else if (flag.full == "--loop" && can_repeat) {
    request.interval =
        std::chrono::seconds(value.empty() ? 5 : number_for(flag, value, 1, INT32_MAX));
  } else if (flag.full == "--loop-ms" && can_repeat) {
    request.interval = Milliseconds(number_for(flag, value, 1, INT32_MAX));
  } else {
    refuse_combination();
  }
}

}  // namespace

Request::Request(const Strings& arguments) {
  const std::map<const Flag*, std::string> given = read_flags(arguments);
  for (const auto& [flag, text] : given) {
    if (!flag->action) continue;
    if (action != Action::kTable) refuse_combination();
    action = *flag->action;
    value = text;
  }
  if (action == Action::kTable && !arguments.empty() && arguments[0] == "nvlink")
    refuse_combination();
  for (const auto& [flag, text] : given) {
    if (!flag->action) set_option(*this, *flag, text);
  }
}

void print_help() {
  fmt::print(
      "nvidia-smi for virtual GPUs, modelled by rankdrill. It has only the flags below.\n"
      "With none, it prints a table of the GPUs and their processes.\n\n");
  for (const Flag& flag : kFlags) {
    const std::string names = fmt::format("{} {}{}{} {}", flag.command, flag.brief,
                                          flag.brief.empty() ? "" : ", ", flag.full, flag.value);
    fmt::print("  {:<36}{}\n", trim(names), flag.help);
  }
}

}  // namespace rankdrill::smi
