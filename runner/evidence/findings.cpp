#include "runner/evidence/findings.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <optional>

#include "runner/triage/fact_query.h"

namespace rankdrill {
namespace {

const std::string& nominal_text(const Line& line) {
  return line.nominal.empty() ? line.text : line.nominal;
}

const Line* first_match(const Sign& sign, const Evidence& evidence) {
  const auto found = std::ranges::find_if(evidence.lines(), [&](const Line& line) {
    return sign.line ? line.line_in_file == sign.line && line.source->path == sign.files
                     : matches(sign, line);
  });
  return found != evidence.lines().end() ? &*found : nullptr;
}

// The position of the first of the sign's facts that the line shows.
std::optional<std::size_t> fact_shown(const Sign& sign, const Line& line) {
  // A cited line is judged alone, so a shared log's other lines must not say whose it is.
  const Source& source = *line.source;
  const bool is_shared = source.is_shared_by_ranks() && !source.is_recorded;
  return sign.facts->match(nominal_text(line),
                           {source.node, is_shared ? std::nullopt : source.rank});
}

// The first of `lines` that matches the earliest alternative of "A|B" that any of them does.
const Line* preferred_by_pattern(const RE2& pattern, const std::vector<const Line*>& lines) {
  const std::string& whole = pattern.pattern();
  for (std::size_t bar = whole.find('|'); bar != std::string::npos;
       bar = whole.find('|', bar + 1)) {
    // The text before a bar that is escaped, or that is within brackets, is not an expression.
    const RE2 head(whole.substr(0, bar), RE2::Quiet);
    if (!head.ok()) continue;
    const auto best = std::ranges::find_if(
        lines, [&](const Line* line) { return RE2::PartialMatch(nominal_text(*line), head); });
    if (best != lines.end()) return *best;
  }
  return lines.front();
}

// The line to quote. An author lists first the alternative that `means` describes, and then the
// others that would also do, even though one of those may come earlier in the run.
const Line* best_match(const Sign& sign, const Evidence& evidence) {
  if (sign.line) return first_match(sign, evidence);
  std::vector<const Line*> found;
  for (const Line& line : evidence.lines()) {
    if (!matches(sign, line)) continue;
    found.push_back(&line);
    if (sign.facts && fact_shown(sign, line) == 0) return &line;
  }
  if (found.empty()) return nullptr;
  if (sign.pattern) return preferred_by_pattern(*sign.pattern, found);
  return std::ranges::min(found, {}, [&](const Line* line) { return fact_shown(sign, *line); });
}

bool is_required(const Sign& sign, const Evidence& evidence) {
  return !sign.optional && sign.scheduler.value_or(evidence.scheduler()) == evidence.scheduler() &&
         sign.only != (evidence.address_map().in_process ? Sign::kSandbox : Sign::kInProcess);
}

// What a user's own command does to a node is not known, so one sign of the cause is enough.
Strings check_any_sign_of_the_cause(const Plan& plan, const Evidence& evidence) {
  const auto shows = [](const FoundSign& each) { return each.sign->shows_cause(); };
  if (plan.faults.empty() || std::ranges::any_of(find_signs(plan, evidence), shows)) return {};
  return {"the nodes show no sign that the command met the fault"};
}

// What the sign looks for, for messages.
std::string sought_by(const Sign& sign) {
  return sign.facts ? "the fact " + sign.facts->text()
                    : fmt::format("/{}/", sign.pattern->pattern());
}

std::string not_found(const Sign& sign) {
  return fmt::format("no line in {} matches {}", sign.files, sought_by(sign));
}

}  // namespace

bool matches(const Sign& sign, const Line& line) {
  if (!sign.line && fnmatch(sign.files.c_str(), line.source->path.c_str(), 0) != 0) return false;
  return sign.facts ? fact_shown(sign, line).has_value()
                    : RE2::PartialMatch(nominal_text(line), *sign.pattern);
}

std::string FoundSign::meaning() const {
  if (!sign->meaning.empty()) return sign->meaning;
  constexpr std::array kWorth = {"shows the answer", "shows an effect", "helps to narrow it down"};
  const Source& source = *line->source;
  return fmt::format(
      "On {}, {} {}.", source.node,
      source.is_log ? fmt::format("the {}'s log", source.name) : fmt::format("'{}'", source.name),
      kWorth.at(sign->shows));
}

std::vector<FoundSign> find_signs(const Plan& plan, const Evidence& evidence) {
  std::vector<FoundSign> found_signs;
  for (const Sign& sign : plan.signs) {
    if (const Line* line = best_match(sign, evidence)) found_signs.push_back({&sign, line});
  }
  std::ranges::sort(found_signs, {}, [](const FoundSign& each) {
    return std::tie(each.line->time, each.line->number);
  });
  return found_signs;
}

Strings check_reproduced(const Plan& plan, Outcome outcome, const Evidence& evidence) {
  Strings problems;
  if (std::ranges::count(plan.outcomes, outcome) == 0) {
    problems.push_back(fmt::format("the outcome was '{}', not '{}'", name_of(outcome),
                                   name_of(plan.outcomes.front())));
  }
  if (!plan.world.job_offers(Capability::kMetrics) && outcome != Outcome::kDegraded)
    return problems.empty() ? check_any_sign_of_the_cause(plan, evidence) : problems;
  // A sign in a rank's log may be a line that NCCL prints only when it is asked to.
  const bool is_lenient = plan.world.nccl_is_quiet && !find_signs(plan, evidence).empty();
  for (const Sign& sign : plan.signs) {
    const bool outside_rank_logs = sign.files.starts_with("evidence/") ||
                                   sign.files.ends_with("kernel.log") ||
                                   sign.files.ends_with("launcher.log");
    if (is_required(sign, evidence) && (outside_rank_logs || !is_lenient) &&
        first_match(sign, evidence) == nullptr)
      problems.push_back(not_found(sign));
  }
  return problems;
}

Strings check_fix(const Plan& plan, const Fix& fix, Outcome outcome, const Evidence& evidence) {
  if (fix.cures && plan.next) return check_reproduced(*plan.next, outcome, evidence);
  const bool cured = outcome == Outcome::kCompleted;
  if (fix.cures) {
    return cured
               ? Strings{}
               : Strings{fmt::format("it should cure, but the outcome was '{}'", name_of(outcome))};
  }
  if (cured) return {"it should not cure, but the job completed"};
  if (!fix.fails_with) return check_reproduced(plan, outcome, evidence);
  const Sign& failure = *fix.fails_with;
  return first_match(failure, evidence) != nullptr ? Strings{} : Strings{not_found(failure)};
}

Strings check_told_apart(const Plan& plan, const Evidence& of_another_cause) {
  Strings problems;
  for (const Sign& sign : plan.signs) {
    if (!sign.shows_cause() || !is_required(sign, of_another_cause)) continue;
    const Line* line = first_match(sign, of_another_cause);
    if (line == nullptr) return {};
    problems.push_back(fmt::format("that cause also leaves {}, at {}:{}", sought_by(sign),
                                   line->source->path, line->line_in_file));
  }
  return problems;
}

Strings check_secrecy(const Plan& plan, const Evidence& evidence) {
  std::string underscored(plan.cause->id);
  std::ranges::replace(underscored, '-', '_');
  Strings secrets = {std::string(plan.cause->id), underscored, lowercase(plan.cause->title)};
  // An id that is one plain word, such as "data", would match by chance.
  if (plan.scenario.find('-') != std::string::npos) secrets.push_back(plan.scenario);

  Strings problems;
  const auto check = [&](const std::string& text, const std::string& place) {
    std::string lower = lowercase(text);
    // Every run has the names of this option of DDP's and this field of nvidia-smi's.
    for (const char* name : {"find_unused_parameters", "sw_power_cap"})
      boost::erase_all(lower, name);
    const auto secret = std::ranges::find_if(
        secrets, [&](const std::string& each) { return lower.find(each) != std::string::npos; });
    if (secret != secrets.end()) {
      problems.push_back(fmt::format("{} gives the answer away with '{}'", place, *secret));
    }
  };
  check(plan.lessons.alert, "the alert");
  for (const std::string& hint : plan.lessons.hints) check(hint, "a hint");
  for (const Line& line : evidence.lines()) {
    // Slurm's states are evidence, though two causes are named after them.
    if (line.source->is_of_slurm()) continue;
    check(line.text, fmt::format("{}:{}", line.source->path, line.line_in_file));
  }
  return problems;
}

}  // namespace rankdrill
