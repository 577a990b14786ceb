#include "runner/drill/plan_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/random.h"
#include "base/spelling.h"

namespace rankdrill {
namespace {

void define_node(Variables& variables, const std::string& name, const Node& node) {
  variables[name] = node.name;
  variables[name + ".addr"] = node.address;
  variables[name + ".rank"] = std::to_string(node.first_rank);
}

Variables builtin_variables(const World& world, Seed seed) {
  Variables variables = {{"master_port", std::to_string(world.master_port)},
                         {"unused_addr", world.unused_address},
                         {"nodes", std::to_string(world.layout.nodes)},
                         {"world_size", std::to_string(world.layout.world_size())},
                         {"job", std::to_string(Random(seed, "job").between(40'000, 99'999))}};
  define_node(variables, "master", world.master());
  return variables;
}

const Node& draw_node(const Entry& entry, Random& random, const World& world) {
  const std::size_t kind = entry.one_of({"master", "worker", "any"});
  if (world.layout.nodes < 2 && kind != 2) {
    entry.fail(
        "this scenario sets a master apart from the other nodes, so it needs --nodes 2 or more");
  }
  return kind == 0 ? world.master()
                   : world.nodes[random.between(kind == 1 ? 1 : 0, world.layout.nodes - 1)];
}

// A value, a list to pick from, {from, to}, {node} or {rank}.
void draw(const Entry& entry, Seed seed, const World& world, Variables& into) {
  Random random(seed, "vary " + entry.name());
  if (entry.is_list()) {
    if (entry.items().empty())
      entry.fail(fmt::format("'{}' has nothing to pick from", entry.name()));
    into[entry.name()] = random.pick(entry.items()).text();
  } else if (!entry.is_table()) {
    into[entry.name()] = entry.text();
  } else if (const auto kind = entry.find("node")) {
    entry.allow_only({"node"});
    define_node(into, entry.name(), draw_node(*kind, random, world));
  } else if (const auto where = entry.find("rank")) {
    entry.allow_only({"rank"});
    const Node& node = draw_node(*where, random, world);
    const int gpu = random.between(0, world.layout.gpus_per_node - 1);
    define_node(into, entry.name(), node);
    into[entry.name() + ".rank"] = std::to_string(node.first_rank + gpu);
    into[entry.name() + ".gpu"] = std::to_string(gpu);
  } else {
    entry.allow_only({"from", "to", "node", "rank"});
    const int from = entry["from"].integer(INT32_MIN, INT32_MAX);
    into[entry.name()] = std::to_string(random.between(from, entry["to"].integer(from, INT32_MAX)));
  }
}

// The values of one table cannot refer to each other, so their order does not matter.
void draw_all(const Entry& owner, Seed seed, const World& world, Variables& variables) {
  Variables drawn;
  for (const Entry& entry : owner.members_of("vary")) draw(entry, seed, world, drawn);
  for (const auto& [name, value] : drawn) variables[name] = value;
}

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

Pattern read_pattern(const Entry& entry) {
  const auto quote = [](const std::string& value) { return RE2::QuoteMeta(value); };
  auto pattern = std::make_shared<const RE2>(entry.text(quote), RE2::Quiet);
  if (!pattern->ok()) entry.fail("not a regular expression: " + pattern->error());
  return pattern;
}

Sign read_sign(const Entry& entry) {
  entry.allow_only({"shows", "in", "pattern", "means", "optional"});
  const Entry shows = entry["shows"];
  const auto optional = entry.find("optional");
  return {.files = entry["in"].text(),
          .pattern = read_pattern(entry["pattern"]),
          .shows = static_cast<Sign::Kind>(shows.one_of(Sign::kind_names())),
          .optional = optional && optional->boolean(),
          .meaning = entry["means"].prose()};
}

void read_options(const Entry& list, Plan& plan) {
  for (const Entry& entry : list.choices()) {
    entry.allow_only({"cause", "why"});
    const Cause* cause = &read_cause(entry["cause"]);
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
Fix read_fix(const Entry& entry, World world) {
  entry.allow_only({"id", "text", "cures", "why", "job", "repairs", "fails_with"});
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
  if (const auto pattern = entry.find("fails_with")) {
    if (fix.cures) pattern->fail("a fix that cures has no 'fails_with'");
    fix.fails_with = read_pattern(*pattern);
  }
  return fix;
}

void read_fixes(const Entry& list, Plan& plan) {
  for (const Entry& entry : list.choices()) {
    Fix fix = read_fix(entry, plan.world);
    if (std::ranges::count(plan.fixes, fix.id, &Fix::id) > 0) {
      entry["id"].fail(fmt::format("there is already a fix '{}'", fix.id));
    }
    plan.fixes.push_back(std::move(fix));
  }
  if (std::ranges::none_of(plan.fixes, &Fix::cures)) list.fail("no fix cures the job");
}

void read_expectations(const Entry& root, const std::vector<Entry>& layers, Plan& plan) {
  for (const Entry& each : root["culprit"].one_or_more()) {
    plan.culprits.push_back(each.blame([&] { return Culprit::parse(each.text(), plan.world); }));
  }
  for (const Entry& each : root["outcome"].one_or_more()) {
    plan.outcomes.push_back(static_cast<Outcome>(each.one_of(outcome_names())));
  }
  for (const Entry& layer : layers) {
    for (const Entry& sign : layer.items_of("sign")) plan.signs.push_back(read_sign(sign));
  }
  if (std::ranges::none_of(plan.signs,
                           [](const Sign& s) { return s.shows_cause() && !s.optional; })) {
    layers.back().fail("a drill needs a [[sign]] with shows = \"cause\" that is not optional");
  }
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

}  // namespace

std::string read_id(const Entry& entry) {
  std::string id = entry.text();
  if (!RE2::FullMatch(id, "[a-z0-9][a-z0-9_-]{0,63}")) {
    entry.fail(
        fmt::format("an id is up to 64 lower-case letters, digits and hyphens, not '{}'", id));
  }
  return id;
}

const Cause& read_cause(const Entry& entry) {
  return *entry.blame([&] { return &find_cause(entry.text()); });
}

Plan read_plan(const toml::table& document, Seed seed, Layout layout) {
  World world(layout, seed);
  Variables variables = builtin_variables(world, seed);
  const Entry root(document, "the scenario", variables);
  check_needs(root, layout);
  Plan plan{.scenario = read_id(root["id"]),
            .seed = seed,
            .cause = &read_cause(root["cause"]),
            .world = std::move(world)};

  // A look adds to, and overrides, what the scenario as a whole says.
  std::vector<Entry> layers = {root};
  if (const std::vector<Entry> looks = root.items_of("look"); !looks.empty()) {
    layers.push_back(looks[seed % looks.size()]);
    layers.back().allow_only({"vary", "job", "sign"});
  }
  for (const Entry& layer : layers) draw_all(layer, seed, plan.world, variables);
  for (const Entry& layer : layers) apply_settings(layer, plan.world);
  for (const Entry& entry : root.items_of("fault")) {
    const auto fault = read_mechanism(entry, faults::all_faults());
    plan.deeds.push_back(
        blame_argument(entry, [&] { return fault.first->apply(plan.world, fault.second); }));
  }
  root.find("job").value_or(root).blame([&] { plan.world.settings.check(layout.world_size()); });

  read_expectations(root, layers, plan);
  read_options(root["option"], plan);
  read_fixes(root["fix"], plan);
  read_goals(root, plan);
  plan.lessons = read_lessons(root);
  return plan;
}

}  // namespace rankdrill
