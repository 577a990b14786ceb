#include "runner/attempt/debrief.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runner/attempt/choices.h"
#include "runner/catalogue/options.h"
#include "runner/evidence/findings.h"
#include "runner/evidence/lines.h"
#include "runner/run/summary.h"

namespace rankdrill {
namespace {

std::string command_showing(const Line& line) {
  const Source& source = *line.source;
  if (level_of(line) != Level::kPlain) return "errors";
  if (source.rank) return fmt::format("logs rank {}", *source.rank);
  if (source.is_recorded) return source.node.empty() ? "logs" : "logs " + source.node;
  if (source.is_log && source.is_of_slurm()) return "logs " + source.node;
  if (source.name == "launcher" || source.is_shared_by_ranks()) return "logs " + source.node;
  return source.name == "kernel" ? "dmesg" : source.name;
}

const char* how_it_ran(const Platform& platform) {
  if (!platform.offers(Capability::kSettings))
    return "It kept its own timeouts, but its environment cut NCCL's connection retries.";
  if (!platform.offers(Capability::kPyTorch)) {
    return "The timeouts were cut to seconds, and NCCL's connection retries were cut to match. "
           "PyTorch would wait ten minutes or more.";
  }
  return "PyTorch and torchrun were unmodified, and every traceback, watchdog line and summary is "
         "their own. The timeouts were cut to seconds with PyTorch's own settings, where its "
         "default is ten minutes, and NCCL's connection retries were cut to match. A process that "
         "failed was kept from exiting until the diagnostics had run.";
}

std::string what_was_modelled(const Plan& plan, const Platform& platform) {
  const bool is_pytorch = platform.offers(Capability::kPyTorch);
  if (const auto note = compiled_code_note(platform); note && !is_pytorch) {
    return "The GPUs are virtual: their memory is a metered part of the host's, and the CPU does "
           "their arithmetic. nvidia-smi is modelled too. " +
           *note;
  }
  if (!platform.offers(Capability::kMetrics)) return "Nothing of the job itself.";
  if (!platform.offers(Capability::kVirtualGpus)) return "The time spent on storage.";
  std::string text =
      "The GPU is virtual: its memory is a metered part of the host's, and the CPU does its "
      "arithmetic. The times, rates and utilisation in a profile are estimates of what the "
      "job's real operations would take on an A100, with a larger model.";
  if (plan.world.settings.profile_real_delays)
    text += " Where a step really took longer than that, the profile counts the delay.";
  if (!is_pytorch) return text;
  return text +
         " The profile lines are the launcher's, and the times in the script's own step lines are "
         "the CPU's. The memory figures are those "
         "of PyTorch's allocator, on a GPU that is scaled down with the model: read MiB as GiB.";
}

// For a drill that turns on modelled times.
std::string how_to_measure(const Plan& plan, const Platform& platform) {
  const auto is_timed = [](const Goal& each) { return each.measure->timing == Measure::kByDevice; };
  if (!platform.offers().covers({Capability::kPyTorch, Capability::kVirtualGpus}) ||
      (plan.cause->family != "tuning" && std::ranges::none_of(plan.goals, is_timed)))
    return "";
  return "\nOn real GPUs, Nsight Systems measures these times, and the script marks each step and "
         "phase for it with NVTX. On each node, run:\n"
         "nsys profile --trace cuda,nvtx --output $(hostname) sh launch.sh";
}

std::string what_was_live(const Plan& plan, const Platform& platform) {
  std::string text =
      fmt::format("The job really ran: {}. {}", platform.text(plan.world), how_it_ran(platform));
  if (platform.offers(plan.world).has(Capability::kFabric))
    text +=
        "\nThe adapters, the switches and NVLink were virtual too, under NCCL's own transports.";
  if (platform.offers(plan.world).has(Capability::kOwnSlurm))
    text +=
        "\nSlurm's own daemons ran the job, and every line in its name is its own. Its waits were "
        "cut to seconds too.";
  if (platform.offers(Capability::kNamespaces)) return text;
  return text +
         "\nNo firewall, queue or interface of the host was touched. The nodes' names and "
         "interfaces, and any blocked port or slow link, were made inside the job's own socket "
         "calls. " +
         sockets_note(platform, plan.world).value_or("");
}

// A diagnostic shows a standing state, and a line with no time has only a likely place in the logs.
bool is_known_to_precede(const Line& a, const Line& b) {
  return a.source->is_log && b.source->is_log &&
         (a.source->path == b.source->path || (!a.time.empty() && !b.time.empty()));
}

// The settings, the logs as they are merged, and then the diagnostics as the scenario lists them.
// But no symptom comes before a sign of the cause unless it is known to have.
std::vector<FoundSign> from_cause_to_symptoms(std::vector<FoundSign> found_signs) {
  std::ranges::sort(found_signs, {}, [](const FoundSign& each) {
    const Source& source = *each.line->source;
    const bool is_diagnostic = !source.is_log && !source.node.empty();
    return std::tuple(is_diagnostic, source.is_log, is_diagnostic ? 0 : each.line->number,
                      each.sign);
  });
  for (auto cause = found_signs.begin(); cause != found_signs.end(); ++cause) {
    if (!cause->sign->shows_cause()) continue;
    auto place = cause;
    for (auto each = cause; each != found_signs.begin();) {
      --each;
      if (each->sign->shows_cause() || is_known_to_precede(*each->line, *cause->line)) break;
      if (each->sign->shows == Sign::kSymptom) place = each;
    }
    std::rotate(place, cause, cause + 1);
  }
  return found_signs;
}

}  // namespace

std::vector<TimelineEntry> timeline_of(const Plan& plan, const Evidence& evidence) {
  constexpr std::array kKinds = {"evidence", "symptom", "context"};
  std::vector<TimelineEntry> chain;
  if (plan.fault_descriptions.empty() && !plan.recorded)
    chain.push_back({"done", "No fault was injected."});
  for (const std::string& description : plan.fault_descriptions)
    chain.push_back({"done", description});
  if (!plan.red_herring.empty()) chain.push_back({"harmless", plan.red_herring});
  if (plan.world.nccl_is_quiet && plan.world.job_offers(Capability::kMetrics))
    chain.push_back({"context", "NCCL_DEBUG was unset, so NCCL's INFO lines are not in this run."});
  for (const FoundSign& each : from_cause_to_symptoms(find_signs(plan, evidence))) {
    // Several signs can share a line, and for a command they would say the same of it.
    if (!plan.world.job_offers(Capability::kMetrics) &&
        std::ranges::count(chain, each.line, &TimelineEntry::line) > 0)
      continue;
    chain.push_back({kKinds.at(each.sign->shows), each.meaning(), each.line});
  }
  return chain;
}

std::string culprit_text(const Plan& plan) {
  return plan.fault_descriptions.empty() && !plan.recorded ? "none" : plan.culprit().text();
}

Strings shortest_route(const Plan& plan, const Evidence& evidence) {
  Strings route;
  if (std::ranges::count(evidence.lines(), Level::kError, level_of) > 0)
    route.emplace_back("errors");
  const std::vector<FoundSign> found_signs = find_signs(plan, evidence);
  bool is_shown = false;
  for (const Sign& sign : plan.signs) {
    // Of a command, any one sign may be all that there is.
    if (!sign.shows_cause() || (sign.optional && plan.world.job_offers(Capability::kMetrics)))
      continue;
    const auto seen = std::ranges::find(found_signs, &sign, &FoundSign::sign);
    if (seen == found_signs.end()) continue;
    is_shown = true;
    const std::string command = command_showing(*seen->line);
    if (std::ranges::count(route, command) == 0) route.push_back(command);
  }
  if (!is_shown && plan.world.nccl_is_quiet && plan.world.job_offers(Capability::kMetrics))
    route.insert(route.end(), {"rerun NCCL_DEBUG=INFO", "search NCCL"});
  return route;
}

std::vector<ExplainedChoice> explain_options(const Attempt& attempt) {
  const Plan& plan = attempt.plan();
  const std::optional<Diagnosis> diagnosis = attempt.diagnosis();
  const Cause* said = diagnosis ? diagnosis->cause : nullptr;
  const std::vector<Option> offered = offered_options(plan);
  std::vector<ExplainedChoice> all;
  for (const Option& each : offered.empty() ? plan.options : offered) {
    all.push_back({each.cause->title, each.cause == plan.cause, each.cause == said, each.why});
  }
  return all;
}

std::vector<ExplainedChoice> explain_fixes(const Attempt& attempt) {
  const std::vector<const Fix*> chosen = attempt.chosen_fixes();
  std::vector<ExplainedChoice> all;
  for (const Fix* fix : offered_fixes(attempt.plan()))
    all.push_back({fix->text, fix->cures, std::ranges::count(chosen, fix) > 0, fix->why});
  return all;
}

std::vector<ExplainedChoice> explain_answers(const FollowUp& question,
                                             std::optional<std::size_t> chosen) {
  std::vector<ExplainedChoice> all;
  all.reserve(question.answers.size());
  for (const FollowUp::Answer& each : question.answers)
    all.push_back({each.text, each.right, all.size() == chosen, each.why});
  return all;
}

std::vector<DebriefSection> lessons_of(const Plan& plan) {
  const bool saw_pytorch = plan.world.job_offers(Capability::kPyTorch);
  std::vector<DebriefSection> all = {{"The trap", plan.lessons.trap},
                                     {"In PyTorch", saw_pytorch ? "" : plan.lessons.in_pytorch},
                                     {"How to confirm it", plan.lessons.check},
                                     {"How it was fixed", plan.lessons.remedy},
                                     {"How to prevent it", plan.lessons.prevention}};
  std::erase_if(all, [](const DebriefSection& each) { return each.text.empty(); });
  return all;
}

std::vector<DebriefSection> what_was_real(const Plan& plan, const Platform& platform) {
  if (plan.recorded) {
    return {
        {"Recorded",
         "These logs come from a real incident, and nothing ran on this machine. The answer was "
         "written by whoever imported them, and no fix was run to prove it."},
        {"Changed",
         "Hosts, addresses, users, paths and secrets were replaced, and the same value always "
         "got the same replacement. The files were merged by their own timestamps, and those "
         "clocks may disagree."}};
  }
  std::string modelled = what_was_modelled(plan, platform);
  std::string staged =
      "The drill writes the kernel log, because its nodes have no kernel of their own.";
  for (const faults::Fault* fault : plan.faults) {
    if (!fault->caveats.modelled.empty())
      modelled += fmt::format(" In this drill: {}", fault->caveats.modelled);
    if (!fault->caveats.staged.empty())
      staged += fmt::format(" In this drill: {}", fault->caveats.staged);
  }
  return {{"Live", what_was_live(plan, platform)},
          {"Modelled", modelled + how_to_measure(plan, platform)},
          {"Staged", staged}};
}

std::string command_to_play_again(const Plan& plan, const Platform& platform) {
  const std::optional<Scenario> shipped = builtin_scenario(plan.scenario);
  if (plan.recorded || !platform.offers(Capability::kSettings) || !shipped ||
      shipped->text() != plan.source)
    return "";
  std::string command = fmt::format("rankdrill drill {} --seed {} --workload {}", plan.scenario,
                                    plan.seed, platform.workload->name());
  if (const std::string& framework = platform.workload->spec().framework; !framework.empty())
    command += " --framework " + framework;
  if (plan.level != Difficulty::kEasy) command += " --difficulty " + name_of(plan.level);
  const Layout layout = plan.world.layout;
  if (layout.nodes != Layout{}.nodes) command += fmt::format(" --nodes {}", layout.nodes);
  if (layout.gpus_per_node != Layout{}.gpus_per_node)
    command += fmt::format(" --gpus-per-node {}", layout.gpus_per_node);
  if (layout.fabric) command += " --fabric " + name_of(*layout.fabric);
  if (layout.scheduler) command += " --scheduler " + name_of(*layout.scheduler);
  return command;
}

std::optional<Scenario> live_drill_for(const Plan& plan) {
  return plan.recorded ? builtin_scenario(plan.cause->id) : std::nullopt;
}

}  // namespace rankdrill
