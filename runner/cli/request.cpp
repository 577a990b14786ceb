#include "runner/cli/request.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/spelling.h"
#include "runner/cli/command_line.h"
#include "runner/cli/completion.h"
#include "runner/cli/manual_page.h"
#include "runner/screen/screen.h"

namespace rankdrill {
namespace {

// Before CLI11 parses, because it would take a mistyped flag's value for a scenario.
void check_flags(const CLI::App& command, const Strings& arguments) {
  Strings flags = {"--version"};
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  for (const std::string& argument : arguments) {
    if (argument.starts_with('-') && argument != "-" && argument != "-h" && !to_real(argument)) {
      choose("flag", argument.substr(0, argument.find('=')), flags);
    }
  }
}

// Throws BadInput if one of the flags was given.
void refuse(const CLI::App& command, const Strings& flags, const std::string& reason) {
  for (const std::string& flag : flags) {
    const CLI::Option* option = command.get_option_no_throw(flag);
    if (option != nullptr && option->count() > 0)
      throw BadInput(fmt::format("{} {}", flag, reason));
  }
}

void check_platform_flags(const PlatformRequest& platform, const CLI::App& command) {
  for (const ClusterEntry& each : all_cluster_types()) {
    if (platform.cluster != each.name)
      refuse(command, each.own_flags, "needs --cluster " + each.name);
  }
  const WorkloadEntry& workload = workload_for(platform.workload, platform.command);
  const std::string& name = command.get_name();
  const bool looks_for_pytorch =
      name == "doctor" || (platform.workload == "auto" && (name == "drill" || name == "serve"));
  for (const WorkloadEntry& other : all_workloads()) {
    Strings flags = other.own_flags;
    std::erase_if(flags, [&](const std::string& flag) {
      return std::ranges::count(workload.own_flags, flag) > 0 ||
             (flag == "--python" && looks_for_pytorch);
    });
    refuse(command, flags,
           other.takes_command ? "is for your own job, given as: -- COMMAND"
                               : "is for your own job, or for --workload " + other.name);
  }
  if (workload.takes_command) {
    if (command.get_option_no_throw("--fire-on") == nullptr)
      throw BadInput("only drill, run and verify take a command after '--'");
    if (platform.device != "virtual")
      refuse(command, {"--gpu-memory-mib", "--nccl"},
             "reaches a command only with --device virtual");
    if (platform.device != "gpu")
      refuse(command, {"--share-gpus"}, "reaches a command only with --device gpu");
  }
}

// Flags that would otherwise be passed over in silence.
void check_combination(const Request& request, const CLI::App& command) {
  check_platform_flags(request.platform, command);
  if (request.gpu_check) refuse(command, {"--json", "--python"}, "does not go with --gpu-check");
  if (request.tracks) refuse(command, {"--where", "--scenarios"}, "does not go with --tracks");
  if (request.exam) refuse(command, {"--track", "--code"}, "does not go with --exam");
  if (request.track) refuse(command, {"--code", "--scenarios"}, "does not go with --track");
  if (!request.scenarios.empty())
    refuse(command, {"--track", "--exam"}, "picks its own drills, so name no scenario");
  if (!request.exam && command.get_name() == "drill")
    refuse(command, {"--minutes"}, "needs --exam");
}

// What the shells' scripts and the build ask for. These are no commands, so no help lists them.
std::optional<Strings> describe_command_line(const CLI::App& app, const Strings& arguments) {
  if (arguments == Strings{"--man-page"}) return manual_page(app);
  if (arguments.size() > 1 && arguments[0] == "--complete")
    return completions(app, {arguments.begin() + 1, arguments.end()});
  return std::nullopt;
}

}  // namespace

Request parse_request(Strings arguments) {
  Request request;
  CLI::App app;
  define_command_line(app, request);
  if (const auto lines = describe_command_line(app, arguments)) {
    Screen screen(STDOUT_FILENO);
    for (const std::string& line : *lines) screen.line({line});
    return {};
  }

  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    request.platform.command.words.assign(dashes + 1, arguments.end());
    if (request.platform.command.words.empty())
      throw BadInput("give your job's command after '--'");
    request.platform.command.folder = fs::current_path();
    arguments.erase(dashes, arguments.end());
  }
  if (arguments.size() == 2 && arguments[1] == "--version") arguments = {"--version"};
  if (!arguments.empty() && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const std::string first = arguments.empty() ? "-" : arguments[0];
  if (first != "--help" && first != "-h" && first != "--version") {
    if (first.starts_with('-')) arguments.insert(arguments.begin(), "drill");
    Strings commands;
    for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
    if (!nearest_spelling(arguments[0], commands) &&
        (first.ends_with(".toml") || first.find('-', 1) != std::string::npos)) {
      throw BadInput(fmt::format("unknown command '{0}'; did you mean 'drill {0}'?", first));
    }
    choose("command", arguments[0], commands);
    check_flags(*app.get_subcommand(arguments[0]), arguments);
  }

  try {
    std::ranges::reverse(arguments);  // As CLI11 wants them.
    app.parse(arguments);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return {};
  } catch (const CLI::ParseError& error) {
    throw BadInput(error.what());
  }
  if (const Strings extra = app.remaining(true); !extra.empty()) {
    throw BadInput(fmt::format("unexpected argument '{}'", extra.front()));
  }
  request.layout.check();
  check_combination(request, *app.get_subcommands().at(0));
  return request;
}

}  // namespace rankdrill
