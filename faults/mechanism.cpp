#include "faults/mechanism.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"

namespace rankdrill::faults {
namespace {

template <class Parse>
auto blame(const std::string& parameter, Parse parse) {
  try {
    return parse();
  } catch (const BadInput& error) {
    throw BadArgument(parameter, error.what());
  }
}

bool is_on_subnet(std::string_view address) {
  if (!address.starts_with(kSubnetPrefix)) return false;
  const auto host = to_integer(address.substr(kSubnetPrefix.size()));
  return host && *host >= 1 && *host <= 254;
}

}  // namespace

const std::string& Arguments::text(const std::string& name) const { return values_.at(name); }

int Arguments::integer(const std::string& name, int least, int most) const {
  return blame(name, [&] { return parse_integer(name, text(name), least, most); });
}

std::size_t Arguments::choice(const std::string& name, const Strings& valid) const {
  return blame(name, [&] { return choose(name, text(name), valid); });
}

const std::string& Arguments::address(const std::string& name, const World& world) const {
  const std::string& value = text(name);
  if (value != "localhost" && value != "127.0.0.1" && !is_on_subnet(value) &&
      std::ranges::count(world.nodes, value, &Node::name) == 0) {
    throw BadArgument(name, fmt::format("'{}' is outside the job: use a node's name, localhost, "
                                        "127.0.0.1 or an address in {}0/24",
                                        value, kSubnetPrefix));
  }
  return value;
}

vgpu::GpuCondition& Arguments::gpu(World& world) const {
  return world.node_of(rank(world)).gpus[world.local_rank(rank(world))];
}

std::string Arguments::gpu_name(const World& world) const {
  return fmt::format("GPU {} of {}", world.local_rank(rank(world)),
                     world.node_of(rank(world)).name);
}

std::int64_t Arguments::sample(const World& world) const {
  const int reader = rank(world);
  const int step = integer("step", 1, std::min(world.settings.steps, kShardCount * kStepsPerShard));
  const int world_size = world.layout.world_size();
  const int samples = kShardCount * samples_per_shard(world.settings, world_size);
  const std::int64_t first = first_sample(world.settings, world_size, step, reader);
  if (first >= samples) {
    throw BadArgument("step", fmt::format("by step {} the job has read all {} samples of its "
                                          "dataset; choose an earlier step or a smaller batch",
                                          step, samples));
  }
  return first;
}

const std::string& Arguments::word(const std::string& name, std::size_t longest) const {
  const std::string& value = text(name);
  if (value.empty() || value.size() > longest || value[0] < 'a' ||
      value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._") != std::string::npos) {
    throw BadArgument(name, fmt::format("'{}' must be a letter and then lower-case letters, "
                                        "digits, hyphens, underscores or dots, {} at most",
                                        name, longest));
  }
  return value;
}

Node& Arguments::node(World& world) const {
  return world.nodes[choice("node", names_of(world.nodes, &Node::name))];
}

std::vector<Node*> Arguments::nodes(World& world) const {
  Strings valid = names_of(world.nodes, &Node::name);
  valid.emplace_back("all");
  const std::size_t chosen = choice("node", valid);
  std::vector<Node*> nodes;
  for (std::size_t i = 0; i < world.nodes.size(); ++i) {
    if (chosen == i || chosen == world.nodes.size()) nodes.push_back(&world.nodes[i]);
  }
  return nodes;
}

PortRule::Verdict Arguments::verdict() const {
  constexpr std::array kVerdicts = {PortRule::kDrop, PortRule::kReset, PortRule::kProhibit};
  return kVerdicts.at(choice("verdict", {"drop", "reset", "prohibit"}));
}

void Arguments::copy_to_setting(const std::string& name, World& world) const {
  blame(name, [&] { world.settings.set(name, text(name)); });
}

std::string give_flaw(World& world, const Arguments& arguments, vgpu::Flaw flaw) {
  const int rank = arguments.rank(world);
  vgpu::GpuCondition& gpu = arguments.gpu(world);
  gpu.flaw = flaw;
  gpu.healthy_collectives = arguments.integer("after_collectives", 0, 1'000'000);
  std::string name = arguments.gpu_name(world);
  if (world.job_offers(Capability::kSettings) || gpu.healthy_collectives == 0) return name;
  const auto use = world.gpu_use(rank);
  if (!use) return name;
  if (use->collectives == 0) {
    throw CannotRun(
        fmt::format("this drill needs a job that runs NCCL's collectives on every GPU, and yours "
                    "ran too few on "
                    "{}. If it is slow to start, give --fire-after",
                    name));
  }
  gpu.healthy_collectives = static_cast<int>(std::min<std::int64_t>(use->collectives, INT32_MAX));
  return name;
}

void require_fabric(World& world) {
  if (!world.has_fabric())
    throw BadArgument("mechanism", "this needs the scenario's 'fabric' to be infiniband or roce");
  world.fabric.is_optional = false;
}

void require_fabric(World& world, Fabric kind) {
  if (world.fabric.kind != kind)
    throw BadArgument("mechanism", "this needs the scenario's 'fabric' to be " + name_of(kind));
  require_fabric(world);
}

void require_traffic_between_nodes(World& world) {
  require_fabric(world);
  if (world.layout.nodes < 2) throw BadArgument("mechanism", "this needs two nodes or more");
}

void require_slurm(const World& world) {
  if (!world.has_slurm() || world.scheduler.is_optional)
    throw BadArgument("mechanism", "this needs scheduler = \"slurm\"");
}

void require_ddp(const World& world, const std::string& parameter) {
  if (world.job_offers(Capability::kPyTorch) && world.settings.parallelism != "data")
    throw BadArgument(parameter, "on the PyTorch job, this needs the parallelism 'data'");
}

std::string_view describe(PortRule::Verdict verdict) {
  constexpr std::array<std::string_view, 4> kPhrases = {
      "are accepted", "are dropped without an answer", "are answered with a TCP reset",
      "are answered with ICMP \"administratively prohibited\""};
  return kPhrases.at(verdict);
}

}  // namespace rankdrill::faults
