#include "runner/run/run_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/spelling.h"
#include "runner/evidence/findings.h"
#include "runner/files/folders.h"
#include "runner/secrets/harmless_text.h"

namespace rankdrill {
namespace {

using OrderedJson = nlohmann::ordered_json;
template <class T>
OrderedJson or_null(const std::optional<T>& value) {
  return value ? OrderedJson(*value) : OrderedJson();
}

std::string to_text(const OrderedJson& json) {
  return json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

OrderedJson memory_of(const RankState& state) {
  OrderedJson json;
  for (int kind = 0; kind < MemoryUse::kKinds; ++kind)
    json[MemoryUse::kNames[kind]] = state.memory.bytes[kind];
  return json;
}

OrderedJson goals(const Plan& plan, const RunResult& result) {
  OrderedJson json = OrderedJson::array();
  for (const Goal& goal : plan.goals) {
    const double value = goal.measure->of(result.evidence.metrics());
    json.push_back({{"measure", goal.measure->name},
                    {"bound", goal.bound},
                    {"value", value},
                    {"met", goal.is_met_by(value)}});
  }
  return json;
}

OrderedJson address_map_json(const AddressMap& address_map) {
  OrderedJson json = {{"in_process", address_map.in_process},
                      {"hosts", OrderedJson::array()},
                      {"aliases", OrderedJson::array()}};
  for (const AddressMap::Host& host : address_map.hosts)
    json["hosts"].push_back({{"root", host.root}, {"slurm_name", host.host_name}});
  for (const AddressMap::Alias& each : address_map.aliases)
    json["aliases"].push_back(
        {{"nominal", each.nominal}, {"real", each.real}, {"both_ways", each.both_ways}});
  return json;
}

OrderedJson summary(const Plan& plan, const RunResult& result) {
  const Platform& platform = result.platform;
  const WorkloadSpec& job = platform.workload->spec();
  const auto rounded = [](double seconds) { return std::round(seconds * 1000) / 1000; };
  OrderedJson ranks = OrderedJson::array();
  for (const RankState& state : result.state.ranks) {
    const int rank = static_cast<int>(ranks.size());
    const bool seen = state.exit && !state.lost;
    const bool signalled = seen && state.exit->signal != 0;
    ranks.push_back(
        {{"rank", rank},
         {"node", result.world.node_of(rank).name},
         {"steps", state.latest.step},
         {"memory", memory_of(state)},
         {"exit_code", seen && !signalled ? OrderedJson(state.exit->code) : OrderedJson()},
         {"signal", signalled ? OrderedJson(state.exit->signal) : OrderedJson()},
         {"lost", state.lost},
         {"refused", state.refused}});
  }
  return {
      {"format", kRunFolderFormat},
      {"outcome", name_of(result.outcome)},
      {"device", platform.hardware->name()},
      {"cluster", platform.cluster->name()},
      {"fabric", name_of(result.world.fabric.kind)},
      {"scheduler", name_of(result.world.scheduler.kind)},
      {"nccl_version", job.nccl.version},
      {"workload", job.name},
      {"pytorch_version", job.pytorch ? OrderedJson(job.pytorch->version) : OrderedJson()},
      {"framework", job.framework.empty() ? OrderedJson() : OrderedJson(job.framework)},
      {"nodes", result.world.layout.nodes},
      {"gpus_per_node", result.world.layout.gpus_per_node},
      {"world_size", result.world.layout.world_size()},
      {"seconds", rounded(result.seconds)},
      {"first_step_seconds", result.first_step_seconds
                                 ? OrderedJson(rounded(*result.first_step_seconds))
                                 : OrderedJson()},
      {"goals", goals(plan, result)},
      {"ranks", ranks},
      {"command", job.command.words.empty() ? OrderedJson()
                                            : OrderedJson(shareable_command(job.command.words))},
      {"site", address_map_json(result.evidence.address_map())}};
}

OrderedJson timeline(const Plan& plan, const RunResult& result) {
  OrderedJson events = OrderedJson::array();
  const auto add = [&](const std::string& time, const std::string& kind, const std::string& text,
                       const Line* line) {
    events.push_back({{"time", time.empty() ? result.began : time},
                      {"own_time", line != nullptr && !line->time_is_arrival &&
                                       !timestamp_of(line->text).empty()},
                      {"kind", kind},
                      {"text", result.evidence.address_map().real(text)},
                      {"file", line != nullptr ? OrderedJson(line->source->path) : OrderedJson()},
                      {"line", line != nullptr ? OrderedJson(line->line_in_file) : OrderedJson()}});
  };
  for (const std::string& description : plan.fault_descriptions)
    add(result.began, "fault", description, nullptr);
  for (const FoundSign& each : find_signs(plan, result.evidence)) {
    add(each.line->time, Sign::kind_names()[each.sign->shows], each.meaning(), each.line);
  }
  return events;
}

// "cures" always means that the job then completes, which a compound's first fix does not make it.
OrderedJson fixes_of(const Plan& plan) {
  OrderedJson fixes = plan.next ? fixes_of(*plan.next) : OrderedJson::array();
  for (const Fix& fix : plan.fixes) {
    fixes.push_back({{"id", fix.id}, {"cures", fix.cures && !plan.next}});
    if (fix.cures && plan.next) fixes.back()["uncovers"] = plan.next->cause->id;
  }
  return fixes;
}

OrderedJson profile_json(const WorkloadProfile& profile) {
  OrderedJson ranks = OrderedJson::array();
  for (const GpuUse& use : profile.use_by_rank)
    ranks.push_back({{"peak_bytes", use.peak_bytes}, {"collectives", use.collectives}});
  return {{"gpu_memory_mib", profile.gpu_memory_mib},
          {"cuda_major", profile.cuda_major},
          {"ranks", ranks}};
}

OrderedJson answer(const Plan& plan, const Changes& changes, const RunResult& result) {
  return {
      {"format", kRunFolderFormat},
      {"scenario", plan.scenario},
      {"seed", plan.seed},
      {"cause", plan.cause->id},
      {"culprit", {{"node", or_null(plan.culprit().node)}, {"rank", or_null(plan.culprit().rank)}}},
      {"reproduced", result.reproduced()},
      {"fix", changes.fix != nullptr ? OrderedJson(changes.fix->id) : OrderedJson()},
      {"fixes", fixes_of(plan)},
      {"timeline", timeline(plan, result)},
      {"difficulty", name_of(plan.level)},
      {"command_profile", plan.world.job_offers(Capability::kSettings)
                              ? OrderedJson()
                              : profile_json(plan.world.workload)},
      {"cuda_major", plan.world.workload.cuda_major},
      {"source", plan.source}};
}

}  // namespace

fs::path runs_folder() { return data_home() / "runs"; }

fs::path make_run_folder() {
  const fs::path runs = runs_folder();
  try {
    fs::create_directories(runs);
    while (true) {
      std::string name = timestamp();
      std::erase_if(name, [](char c) { return c == '-' || c == ':'; });
      std::ranges::replace_if(
          name, [](char c) { return c == ' ' || c == '.'; }, '-');
      if (fs::create_directory(runs / name)) return runs / name;
    }
  } catch (const fs::filesystem_error& error) {
    throw CannotRun(fmt::format("cannot write to {} ({}); set RANKDRILL_HOME to another folder",
                                runs.string(), error.code().message()));
  }
}

fs::path claim_run_folder(const fs::path& folder) {
  try {
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
      throw BadInput(fmt::format("--out: {} is not an empty folder; name a new or empty one",
                                 folder.string()));
    }
    fs::create_directories(folder);
    return fs::canonical(folder);
  } catch (const fs::filesystem_error& error) {
    throw BadInput(
        fmt::format("--out: cannot create '{}': {}", folder.string(), error.code().message()));
  }
}

void write_records(const Plan& plan, const Changes& changes, const RunResult& result,
                   HeldAnswers* held) {
  const std::string text = to_text(answer(plan, changes, result));
  held != nullptr ? held->hold(result.paths.answer(), text)
                  : write_answer(result.paths.answer(), text);
  // Last, so that a folder with a run.json is complete.
  replace_file(result.paths.summary(), to_text(summary(plan, result)));
}

Outcome read_outcome(const RunPaths& paths) {
  const std::string name = OrderedJson::parse(read_file(paths.summary())).at("outcome");
  return static_cast<Outcome>(choose("outcome", name, outcome_names()));
}

AddressMap read_address_map(const RunPaths& paths) {
  constexpr std::size_t kMostAliases = 4096;
  const OrderedJson json =
      OrderedJson::parse(read_file(paths.summary())).value("site", address_map_json({}));
  if (json.at("aliases").size() > kMostAliases) throw BadInput("run.json has too many aliases");
  AddressMap address_map{.in_process = json.at("in_process")};
  for (const OrderedJson& each : json.at("hosts"))
    address_map.hosts.push_back({each.at("root"), each.at("slurm_name")});
  for (const OrderedJson& each : json.at("aliases"))
    address_map.aliases.push_back({each.at("nominal"), each.at("real"), each.at("both_ways")});
  return address_map;
}

}  // namespace rankdrill
