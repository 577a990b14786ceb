#include "runner/catalogue/variables.h"

#include <fmt/format.h>

#include "base/random.h"
#include "runner/catalogue/alerts.h"

namespace rankdrill {
namespace {

void define_node(Variables& variables, const std::string& name, const Node& node,
                 const World& world) {
  variables[name] = node.name;
  variables[name + ".addr"] = node.address;
  variables[name + ".rank"] = std::to_string(node.first_rank);
  variables[name + ".last_rank"] = std::to_string(node.first_rank + world.layout.gpus_per_node - 1);
  variables[name + ".index"] = std::to_string(node.index);
  variables[name + ".other"] =
      world.nodes[(node.index + world.layout.nodes - 1) % world.layout.nodes].name;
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
void draw_one(const Entry& entry, Seed seed, const World& world, Variables& into) {
  Random random(seed, "vary " + entry.name());
  if (entry.is_list()) {
    if (entry.items().empty())
      entry.fail(fmt::format("'{}' has nothing to pick from", entry.name()));
    into[entry.name()] = random.pick(entry.items()).text();
  } else if (!entry.is_table()) {
    into[entry.name()] = entry.text();
  } else if (const auto kind = entry.find("node")) {
    entry.allow_only({"node"});
    define_node(into, entry.name(), draw_node(*kind, random, world), world);
  } else if (const auto where = entry.find("rank")) {
    entry.allow_only({"rank"});
    const Node& node = draw_node(*where, random, world);
    const int gpu = random.between(0, world.layout.gpus_per_node - 1);
    define_node(into, entry.name(), node, world);
    into[entry.name() + ".rank"] = std::to_string(node.first_rank + gpu);
    into[entry.name() + ".gpu"] = std::to_string(gpu);
  } else {
    entry.allow_only({"from", "to", "node", "rank"});
    const int from = entry["from"].integer(INT32_MIN, INT32_MAX);
    into[entry.name()] = std::to_string(random.between(from, entry["to"].integer(from, INT32_MAX)));
  }
}

}  // namespace

int job_number(Seed seed) { return Random(seed, "job").between(40'000, 99'999); }

Variables builtin_variables(const World& world, Seed seed) {
  const Layout layout = world.layout;
  const std::string job = std::to_string(job_number(seed));
  Variables variables = shared_alerts(seed, job);
  variables.insert({{"master_port", std::to_string(world.master_port)},
                    {"unused_addr", world.unused_address},
                    {"nodes", std::to_string(layout.nodes)},
                    {"gpus_per_node", std::to_string(layout.gpus_per_node)},
                    {"world_size", std::to_string(layout.world_size())},
                    {"steps", std::to_string(Random(seed, "steps").between(14, 20))},
                    {"job", job}});
  define_node(variables, "master", world.master(), world);
  define_node(variables, "last", world.nodes.back(), world);
  return variables;
}

// The values of one table cannot refer to each other, so their order does not matter.
void draw_variables(const Entry& owner, Seed seed, const World& world, Variables& variables) {
  Variables drawn;
  for (const Entry& entry : owner.members_of("vary")) draw_one(entry, seed, world, drawn);
  for (const auto& [name, value] : drawn) variables[name] = value;
}

}  // namespace rankdrill
