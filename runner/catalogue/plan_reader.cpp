#include "runner/catalogue/plan_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/random.h"
#include "base/spelling.h"
#include "faults/herrings.h"
#include "runner/catalogue/adaptation.h"
#include "runner/catalogue/fabric_keys.h"
#include "runner/catalogue/scheduler_key.h"
#include "runner/catalogue/sign_reader.h"
#include "runner/catalogue/variables.h"

namespace rankdrill {
namespace {

std::vector<Assignment> apply_settings(const Entry& owner, World& world) {
  std::vector<Assignment> settings;
  for (const Entry& entry : owner.members_of("job")) {
    settings.push_back({entry.name(), entry.text()});
    entry.blame([&] { world.settings.set(entry.name(), settings.back().value); });
  }
  return settings;
}

template <class Mechanism>
std::pair<const Mechanism*, faults::Arguments> read_mechanism(const Entry& entry,
                                                              const std::vector<Mechanism>& known) {
  if (!entry.find("mechanism")) {
    for (const Entry& member : entry.members()) {
      if (nearest_spelling(member.name(), {"mechanism"}))
        member.fail(unknown_name("key", member.name(), {"mechanism"}));
    }
  }
  const Entry name = entry["mechanism"];
  const Mechanism* mechanism =
      name.blame([&] { return &find_named("mechanism", name.text(), known, &Mechanism::name); });
  Strings keys = mechanism->parameters;
  keys.emplace_back("mechanism");
  entry.allow_only(keys);
  std::map<std::string, std::string> values;
  for (const std::string& parameter : mechanism->parameters) {
    values[parameter] = entry[parameter].text();
  }
  return {mechanism, faults::Arguments(values)};
}

template <class Apply>
auto blame_argument(const Entry& entry, Apply apply) {
  try {
    return apply();
  } catch (const faults::BadArgument& error) {
    entry[error.parameter].fail(error.what());
  }
}

// In `only`, "built-in" stands for any job that takes the settings, and "command" for any other.
bool is_for_another_job(const Entry& entry, const WorkloadProfile& workload) {
  const auto only = entry.find("only");
  return only &&
         only->text() == (workload.offers.has(Capability::kSettings) ? "command" : "built-in");
}

void read_options(const Entry& list, Plan& plan) {
  for (const Entry& entry : list.choices()) {
    entry.allow_only({"cause", "why", "fabric"});
    if (!holds_on_fabric(entry, plan.world)) continue;
    const Cause* cause = &read_cause(entry["cause"], plan.own_causes());
    if (std::ranges::count(plan.options, cause, &Option::cause) > 0) {
      entry["cause"].fail(fmt::format("'{}' is offered twice", cause->id));
    }
    plan.options.push_back({cause, entry["why"].prose()});
  }
  if (std::ranges::count(plan.options, plan.cause, &Option::cause) == 0) {
    list.fail(fmt::format("no option is the scenario's own cause, '{}'", plan.cause->id));
  }
}

// Tries the fix on a copy of the world, so that one that cannot be applied is found here.
Fix read_fix(const Entry& entry, World world, const SignReader& signs) {
  entry.allow_only(
      {"id", "text", "cures", "why", "job", "repairs", "fails_with", "only", "fabric"});
  if (const auto only = entry.find("only")) only->one_of({"built-in", "command"});
  Fix fix{.id = read_id(entry["id"]),
          .text = entry["text"].prose(),
          .cures = entry["cures"].boolean(),
          .why = entry["why"].prose(),
          .settings = apply_settings(entry, world)};
  for (const Entry& repair : entry.items_of("repairs")) {
    const auto step = read_mechanism(repair, faults::all_repairs());
    blame_argument(repair, [&] { step.first->apply(world, step.second); });
    fix.repairs.push_back({step.first, step.second});
  }
  entry.blame([&] { world.settings.check(world.layout.world_size()); });
  if (const auto failure = entry.find("fails_with")) {
    if (fix.cures) failure->fail("a fix that cures has no 'fails_with'");
    fix.fails_with = std::make_shared<const Sign>(signs.read_failure(*failure));
  }
  return fix;
}

void read_fixes(const Entry& list, const SignReader& signs, Plan& plan) {
  for (const Entry& entry : list.choices()) {
    Fix fix = read_fix(entry, plan.world, signs);
    if (is_for_another_job(entry, plan.world.workload) || !holds_on_fabric(entry, plan.world))
      continue;
    if (std::ranges::count(plan.fixes, fix.id, &Fix::id) > 0) {
      entry["id"].fail(fmt::format("there is already a fix '{}'", fix.id));
    }
    plan.fixes.push_back(std::move(fix));
  }
  if (std::ranges::none_of(plan.fixes, &Fix::cures)) list.fail("no fix cures the job");
}

void read_expectations(const Entry& root, Plan& plan) {
  for (const Entry& each : root["culprit"].one_or_more()) {
    plan.culprits.push_back(each.blame([&] { return Culprit::parse(each.text(), plan.roster()); }));
  }
  for (const Entry& each : root["outcome"].one_or_more()) {
    plan.outcomes.push_back(static_cast<Outcome>(each.one_of(outcome_names())));
  }
}

void read_signs(const std::vector<Entry>& layers, const SignReader& reader, Plan& plan) {
  bool requires_a_cause = false;
  for (const Entry& layer : layers) {
    for (const Entry& entry : layer.items_of("sign")) {
      const Sign written = reader.read(entry);
      if (is_for_another_job(entry, plan.world.workload) || !holds_on_fabric(entry, plan.world))
        continue;
      requires_a_cause = requires_a_cause || (written.shows_cause() && !written.optional);
      if (auto sign = !plan.world.job_offers(Capability::kMetrics) ? reader.read_for_command(entry)
                                                                   : written)
        plan.signs.push_back(std::move(*sign));
    }
  }
  if (!requires_a_cause)
    layers.back().fail("a drill needs a [[sign]] with shows = \"cause\" that is not optional");
}

void read_goals(const Entry& root, Plan& plan) {
  for (const Entry& entry : root.members_of("goal")) {
    const Measure* measure = entry.blame(
        [&] { return &find_named("goal", entry.name(), all_measures(), &Measure::name); });
    if (measure->name == "held_out_loss" && plan.world.settings.eval_samples == 0) {
      entry.fail("a goal for the held-out loss needs eval_samples in [job]");
    }
    plan.goals.push_back({measure, entry.real(0, measure->name == "utilisation" ? 1 : 1e12)});
  }
}

void check_needs(const Entry& root, Layout layout) {
  const auto needs = root.find("needs");
  if (!needs) return;
  needs->allow_only({"ranks"});
  if (const auto ranks = needs->find("ranks");
      ranks && ranks->integer(1, Layout::kMostRanks) != layout.world_size()) {
    ranks->fail(
        fmt::format("this scenario is tuned for {} ranks, and --nodes times --gpus-per-node is {}",
                    ranks->text(), layout.world_size()));
  }
}

// Returns the red herring that was added, if there is one.
std::string apply_difficulty(World& world, const PlanRequest& request) {
  if (request.level == Difficulty::kHard) world.quieten_nccl();
  Random random(request.seed, "herring");
  return request.level == Difficulty::kMedium ? faults::add_red_herring(world, random) : "";
}

// Consecutive seeds take in turn the variants that suit the job.
Entry variant_for(const PlanRequest& request, std::vector<Entry> variants) {
  const Entry first = variants.front();
  std::erase_if(variants, [&](const Entry& variant) {
    if (const auto only = variant.find("only")) only->one_of({"built-in", "command"});
    return is_for_another_job(variant, request.workload);
  });
  if (variants.empty())
    first["only"].fail(
        fmt::format("every variant of this scenario needs the {} job", first["only"].text()));
  return variants[request.seed % variants.size()];
}

// Reads one file a step at a time, so that the two stages of a compound incident can share a world.
class StageReader {
 public:
  StageReader(const StageFile& stage, const PlanRequest& request, const World& world)
      : request_(request),
        own_causes_(stage.own_causes),
        variables_(builtin_variables(world, request.seed)),
        root_(stage.document, "the scenario", variables_) {
    check_needs(root_, request.layout);
    // A variant adds to, and overrides, what the scenario as a whole says.
    if (const std::vector<Entry> variants = root_.items_of("look"); !variants.empty())
      layers_.push_back(stage.variant ? variants[*stage.variant] : variant_for(request, variants));
    if (layers_.size() > 1)
      layers_.back().allow_only({"vary", "job", "sign", "only", "fabric", "adapters", "scheduler"});
    for (const Entry& layer : layers_) draw_variables(layer, request.seed, world, variables_);
  }
  StageReader(const StageReader&) = delete;
  StageReader& operator=(const StageReader&) = delete;

  const std::vector<Entry>& layers() const { return layers_; }

  void set_job(World& world) const {
    for (const Entry& layer : layers_) apply_settings(layer, world);
    if (!world.job_offers(Capability::kSettings))
      world.settings.gpu_memory_mib = world.workload.gpu_memory_mib;
  }

  void inject_faults(World& world) {
    constexpr std::size_t kMostFaults = 256;
    if (root_.items_of("fault").size() > kMostFaults)
      root_["fault"].fail(fmt::format("the limit is {} faults", kMostFaults));
    for (const Entry& entry : root_.items_of("fault")) {
      const auto fault = read_mechanism(entry, faults::all_faults());
      faults_.push_back(fault.first);
      fault_descriptions_.push_back(
          blame_argument(entry, [&] { return fault.first->apply(world, fault.second); }));
    }
    root_.find("job").value_or(root_).blame(
        [&] { world.settings.check(request_.layout.world_size()); });
  }

  Plan plan(const World& world) const {
    Plan plan{.scenario = read_id(root_["id"]),
              .seed = request_.seed,
              .level = request_.level,
              .cause = &read_cause(root_["cause"], *own_causes_),
              .world = world,
              .faults = faults_,
              .fault_descriptions = fault_descriptions_};
    plan.own = own_causes_;
    const SignReader signs(world, request_.checks_facts);
    read_expectations(root_, plan);
    read_signs(layers_, signs, plan);
    read_options(root_["option"], plan);
    read_fixes(root_["fix"], signs, plan);
    read_goals(root_, plan);
    plan.lessons = read_lessons(root_);
    // Also where the network is only a wrong option, or the variable would give the answer away.
    plan.world.needs_sockets = std::ranges::any_of(
        plan.options, [](const Option& each) { return each.cause->family == "network"; });
    if (!world.job_offers(Capability::kSettings)) fit_to_unknown_job(plan);
    return plan;
  }

 private:
  PlanRequest request_;
  std::shared_ptr<const OwnCauses> own_causes_;
  Variables variables_;
  Entry root_;
  std::vector<Entry> layers_ = {root_};
  std::vector<const faults::Fault*> faults_;
  Strings fault_descriptions_;
};

}  // namespace

void check_id(const std::string& id) {
  if (!RE2::FullMatch(id, "[a-z0-9][a-z0-9_-]{0,63}")) {
    throw BadInput(
        fmt::format("an id is up to 64 lower-case letters, digits, '-' and '_', not '{}'", id));
  }
}

std::string read_id(const Entry& entry) {
  entry.blame([&] { check_id(entry.text()); });
  return entry.text();
}

const Cause& read_cause(const Entry& entry, const OwnCauses& own) {
  return *entry.blame([&] { return &find_cause(entry.text(), own); });
}

Plan read_plan(const StageFile& stage, const PlanRequest& request) {
  World world(request.layout, request.seed);
  world.set_workload(request.workload);
  StageReader reader(stage, request, world);
  world.fabric = choose_fabric({reader.layers()}, world, request.seed);
  world.scheduler = choose_scheduler({reader.layers()}, world, request.seed);
  reader.set_job(world);
  reader.inject_faults(world);
  const std::string herring = apply_difficulty(world, request);
  Plan plan = reader.plan(world);
  plan.red_herring = herring;
  return plan;
}

Plan read_compound_plan(const toml::table& document, const StageFile& first,
                        const StageFile& second, const PlanRequest& request) {
  World world(request.layout, request.seed);
  world.set_workload(request.workload);
  StageReader early(first, request, world);
  StageReader late(second, request, world);
  world.fabric = choose_fabric({early.layers(), late.layers()}, world, request.seed);
  world.scheduler = choose_scheduler({early.layers(), late.layers()}, world, request.seed);
  late.set_job(world);
  early.set_job(world);
  early.inject_faults(world);
  late.inject_faults(world);
  const std::string herring = apply_difficulty(world, request);

  Plan plan = early.plan(world);
  const Fix& cure = *std::ranges::find(plan.fixes, true, &Fix::cures);
  cure.apply(world);
  Plan next = late.plan(world);
  for (Fix& fix : next.fixes) fix.id = fmt::format("{}+{}", cure.id, fix.id);

  const Variables none;
  const Entry root(document, "the scenario", none);
  next.scenario = plan.scenario = read_id(root["id"]);
  next.lessons.alert = "The job was requeued with that fault fixed, and you have been paged again.";
  next.lessons.together = root["lesson"].prose();
  if (!request.workload.offers.has(Capability::kSettings))
    next.lessons.together = kTwoFaultsInAnyJob;
  plan.red_herring = herring;

  plan.next = std::make_shared<Plan>(std::move(next));
  return plan;
}

}  // namespace rankdrill
