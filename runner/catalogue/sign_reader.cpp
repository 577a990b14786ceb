#include "runner/catalogue/sign_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/spelling.h"
#include "runner/files/run_paths.h"
#include "runner/launcher/diagnostics.h"
#include "runner/triage/fact_query.h"

namespace rankdrill {
namespace {

using triage::FactQuery;

// Where a `source` is in a run folder. "{}" stands for the node.
struct SourceFiles {
  std::string name, glob;
};

const std::vector<SourceFiles>& source_files() {
  static const std::vector<SourceFiles> sources = [] {
    std::vector<SourceFiles> all = {
        {"job", "logs/{}/rank-*"},        {"launcher", "logs/{}/launcher.log"},
        {"kernel", "logs/{}/kernel.log"}, {"logs", "logs/{}/*"},
        {"diagnostics", "evidence/{}/*"}, {"any", "*/{}/*"},
        {"slurm", RunPaths{}.slurm_log()}};
    for (const Diagnostic& each : all_diagnostics()) {
      if (std::ranges::count(all, each.name, &SourceFiles::name) == 0)
        all.push_back({std::string(each.name), fmt::format("evidence/{{}}/{}.txt", each.name)});
    }
    return all;
  }();
  return sources;
}

Sign::Only read_only(const Entry& entry) {
  const Strings names = {"sandbox", "in-process", "built-in", "command"};
  return static_cast<Sign::Only>(
      std::min<std::size_t>(1 + entry.one_of(names), Sign::kOneWorkload));
}

Pattern read_pattern(const Entry& entry) {
  const auto quote = [](const std::string& value) { return RE2::QuoteMeta(value); };
  auto pattern = std::make_shared<const RE2>(entry.text(quote), RE2::Quiet);
  if (!pattern->ok()) entry.fail("not a regular expression: " + pattern->error());
  return pattern;
}

void add_conditions(const Entry& table, bool checks_fields, FactQuery::Alternative& alternative) {
  const auto when = table.find("when");
  if (!when) return;
  for (const Entry& entry : when->one_or_more()) {
    entry.blame([&] {
      const triage::Condition& condition = alternative.when.emplace_back(entry.text());
      if (condition.last_partner() > 0)
        throw BadInput("a sign is one line, so its conditions cannot read a partner's fields");
      if (checks_fields) FactQuery::check_condition(alternative.fact, condition);
    });
  }
}

// A sign is written either with facts or with a pattern, and each way has keys of its own.
void check_keys(const Entry& table) {
  table.allow_only({"shows", "means", "optional", "only", "fabric", "fact", "when", "source",
                    "node", "rank", "means_for_command", "pattern", "in", "scheduler"});
  if (table.find("fact")) {
    if (const auto pattern = table.find("pattern"))
      pattern->fail("a sign has a 'fact' or a 'pattern', not both");
    if (const auto glob = table.find("in"))
      glob->fail("'in' goes with a 'pattern'; place a fact with 'source', 'node' and 'rank'");
    return;
  }
  if (!table.find("pattern")) table.fail("a sign needs a 'fact' or a 'pattern'");
  for (const char* key : {"when", "source", "node", "rank", "means_for_command"}) {
    if (const auto entry = table.find(key))
      entry->fail(fmt::format("'{}' goes with a 'fact', and this sign has a 'pattern'", key));
  }
}

bool is_in_job_output(const Entry& table) {
  const auto source = table.find("source");
  return table.find("fact") && (!source || source->text() == "job");
}

}  // namespace

Sign SignReader::read(const Entry& table) const {
  check_keys(table);
  const auto only = table.find("only");
  const auto optional = table.find("optional");
  Sign sign{.shows = static_cast<Sign::Kind>(table["shows"].one_of(Sign::kind_names())),
            .optional = optional && optional->boolean(),
            .meaning = table["means"].prose(),
            .only = only ? read_only(*only) : Sign::kAnywhere};
  if (const auto scheduler = table.find("scheduler"))
    sign.scheduler = static_cast<Scheduler>(scheduler->one_of(scheduler_names()));
  if (table.find("fact")) {
    sign.files = files_in(table, "job");
    sign.facts = facts_in(table, rank_in(table));
  } else {
    sign.files = table["in"].text();
    sign.pattern = read_pattern(table["pattern"]);
  }
  if (const auto meaning = table.find("means_for_command")) {
    if (!is_in_job_output(table))
      meaning->fail("'means_for_command' is only for a sign whose source is \"job\"");
    meaning->prose();
  }
  return sign;
}

std::optional<Sign> SignReader::read_for_command(const Entry& table) const {
  Sign sign = read(table);
  if (!is_in_job_output(table)) return sign;
  const auto meaning = table.find("means_for_command");
  if (!meaning && sign.only != Sign::kOneWorkload) return std::nullopt;
  // A command's ranks share one file, need not say which is which, and may print nothing at all.
  sign.files = fmt::format("logs/{}/command.log", node_in(table));
  sign.facts = facts_in(table, std::nullopt);
  if (meaning) {
    sign.meaning = meaning->prose();
    sign.optional = true;
  }
  return sign;
}

Sign SignReader::read_failure(const Entry& entry) const {
  if (!entry.is_table()) return {.files = "logs/*", .pattern = read_pattern(entry)};
  entry.allow_only({"fact", "when", "source", "node", "rank"});
  return {.files = files_in(entry, "logs"), .facts = facts_in(entry, rank_in(entry))};
}

std::optional<int> SignReader::rank_in(const Entry& table) const {
  const auto rank = table.find("rank");
  if (!rank) return std::nullopt;
  return rank->integer(0, world_.layout.world_size() - 1);
}

// A node's name, or "*" for any.
std::string SignReader::node_in(const Entry& table) const {
  const std::optional<int> rank = rank_in(table);
  std::string of_rank = rank ? world_.nodes.at(*rank / world_.layout.gpus_per_node).name : "*";
  const auto node = table.find("node");
  if (!node || node->text() == "*") return of_rank;
  const Strings names = names_of(world_.nodes, &Node::name);
  const std::string& name = names[node->blame([&] { return choose("node", node->text(), names); })];
  if (rank && name != of_rank)
    node->fail(fmt::format("rank {} is on {}, not on {}", *rank, of_rank, name));
  return name;
}

std::string SignReader::files_in(const Entry& table, const std::string& usual_source) const {
  const auto source = table.find("source");
  const std::string name = source ? source->text() : usual_source;
  const SourceFiles* files = source.value_or(table).blame(
      [&] { return &find_named("source", name, source_files(), &SourceFiles::name); });
  const std::string node = node_in(table);
  if (name == "job") return fmt::format("logs/{}/{}", node, world_.workload.logs);
  // The settings are in no node's folder.
  return name == "any" && node == "*" ? "*" : fmt::format(fmt::runtime(files->glob), node);
}

std::shared_ptr<const FactQuery> SignReader::facts_in(const Entry& table,
                                                      std::optional<int> rank) const {
  std::vector<FactQuery::Alternative> alternatives;
  for (const Entry& entry : table["fact"].one_or_more()) {
    if (entry.is_table()) entry.allow_only({"fact", "when"});
    const Entry name = entry.is_table() ? entry["fact"] : entry;
    FactQuery::Alternative alternative{.fact = name.text()};
    if (checks_facts_) name.blame([&] { FactQuery::check_fact(alternative.fact); });
    if (entry.is_table()) add_conditions(entry, checks_facts_, alternative);
    add_conditions(table, checks_facts_, alternative);
    alternatives.push_back(std::move(alternative));
  }
  return std::make_shared<const FactQuery>(std::move(alternatives), rank);
}

}  // namespace rankdrill
