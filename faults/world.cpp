#include "faults/world.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/random.h"

namespace rankdrill {
namespace {

// NCCL pauses this long times the attempt's number: 0.9 s in all, where its defaults take a minute.
constexpr int kRetries = 8, kRetryPauseMs = 25;
constexpr const char* kRetryPause = "NCCL_SOCKET_RETRY_SLEEP_MSEC";

std::string address_of(int host) { return fmt::format("{}{}", kSubnetPrefix, host); }

}  // namespace

void Layout::check() const {
  if (world_size() > kMostRanks) {
    throw BadInput(fmt::format("{} nodes of {} GPUs make {} ranks; the limit on one machine is {}",
                               nodes, gpus_per_node, world_size(), kMostRanks));
  }
}

World::World(Layout layout, std::uint64_t seed) : layout(layout) {
  Random random(seed, "world");
  first_host_ = random.between(11, 120);
  unused_address = address_of(first_host_ - random.between(1, 9));
  master_port = random.between(29'400, 29'599);
  settings.data_seed = random.between(1, 9999);
  for (int i = 0; i < layout.nodes; ++i) allocation_.push_back(i);
  for (int i = 0; i < layout.cluster_nodes(); ++i) nodes.push_back(fresh_node(i));
}

std::vector<const Node*> World::job_nodes() const {
  std::vector<const Node*> taken;
  taken.reserve(allocation_.size());
  for (const int index : allocation_) taken.push_back(&nodes.at(index));
  return taken;
}

const Node& World::next_node(const Node& node) const {
  return node.is_spare() ? master()
                         : node_of((node.first_rank + layout.gpus_per_node) % layout.world_size());
}

Node World::fresh_node(int index) const {
  Node node{.index = index,
            .name = fmt::format("node{}", index),
            .address = address_of(first_host_ + index),
            .environment = {{"MASTER_ADDR", address_of(first_host_ + allocation_.front())},
                            {"MASTER_PORT", std::to_string(master_port)},
                            {"NCCL_SOCKET_RETRY_CNT", std::to_string(kRetries)},
                            {kRetryPause, std::to_string(kRetryPauseMs)}}};
  if (!nccl_is_quiet) node.environment["NCCL_DEBUG"] = "INFO";
  give_ranks(node);
  return node;
}

Node World::login_node() const {
  return {.index = static_cast<int>(nodes.size()), .name = kLoginNode, .address = address_of(254)};
}

// A variable that a fault has changed stays as it is, unless the node's place changes.
void World::give_ranks(Node& node) const {
  const auto place =
      static_cast<int>(std::ranges::find(allocation_, node.index) - allocation_.begin());
  const bool is_spare = place == layout.nodes;
  node.first_rank = is_spare ? Node::kNoRank : place * layout.gpus_per_node;
  node.environment["WORLD_SIZE"] = std::to_string(layout.world_size());
  node.environment["LOCAL_WORLD_SIZE"] = std::to_string(layout.gpus_per_node);
  if (!is_spare) node.environment.try_emplace("NODE_RANK", std::to_string(place));
}

Capabilities World::node_offers() const {
  if (fabric.kind == Fabric::kInfiniBand) return {Capability::kFabric, Capability::kInfiniBand};
  return has_fabric() ? Capabilities{Capability::kFabric} : Capabilities{};
}

Capabilities World::cluster_needs() const {
  Capabilities needs;
  const auto need = [&](Capability capability, bool is_needed) {
    if (is_needed) needs = needs | Capabilities{capability};
  };
  // The adapters of different nodes meet in memory and in Unix sockets.
  need(Capability::kLocalNodes, has_fabric() && !fabric.is_optional);
  for (const Node& node : nodes) {
    need(Capability::kSwitch, node.links.size() > 1 || node.first_link().loses_packets());
    need(Capability::kPowerControl, node.outage && !node.outage->is_of_an_adapter());
    need(Capability::kPrivateVolumes, node.shm_kib || node.free_checkpoint_kib);
    need(Capability::kVacantAddresses, dials_a_vacant_address(node));
    // PyTorch finds NCCL in its own wheel, which only a node with its own mounts can be denied.
    need(Capability::kNamespaces,
         job_offers(Capability::kPyTorch) &&
             (node.nccl == Node::kNothing || node.nccl == Node::kACutOffCopy));
    // A hub must not be reachable from beyond the nodes.
    need(Capability::kNamespaces,
         std::ranges::count(node.foreign_processes, ForeignProcess::kModelHub,
                            &ForeignProcess::kind) > 0);
  }
  return needs;
}

bool World::dials_a_vacant_address(const Node& node) const {
  const std::string& address = node.environment.at("MASTER_ADDR");
  return address.starts_with(kSubnetPrefix) &&
         std::ranges::count(nodes, address, &Node::address) == 0;
}

bool World::needs_second_nccl() const {
  return std::ranges::count(nodes, Node::kAnotherRelease, &Node::nccl) > 0;
}

Settings World::settings_on(const Node& node) const {
  Settings own = settings;
  for (const auto& [name, value] : node.own_settings) own.set(name, value);
  return own;
}

std::string World::hosts_file(const Node& node) const {
  std::string hosts = "127.0.0.1 localhost\n";
  for (const Node& each : nodes) {
    if (!node.unknown_hosts.contains(each.name))
      hosts += fmt::format("{} {}\n", each.address, each.name);
  }
  if (has_slurm()) hosts += fmt::format("{} {}\n", login_node().address, kLoginNode);
  // PyTorch's store sees its clients through IPv6, and warns about each one that has no name there.
  if (job_offers(Capability::kPyTorch)) {
    for (const Node& each : nodes)
      hosts += fmt::format("::ffff:{} {}-eth0\n", each.address, each.name);
  }
  return hosts;
}

void World::allocate(std::vector<int> indices, int gpus_per_node) {
  if (has_slurm()) std::ranges::sort(indices);
  const std::vector<int> before = std::exchange(allocation_, std::move(indices));
  layout.nodes = static_cast<int>(allocation_.size());
  layout.gpus_per_node = gpus_per_node;
  layout.spares = static_cast<int>(nodes.size()) - layout.nodes;
  for (Node& node : nodes) {
    const auto place = std::ranges::find(allocation_, node.index);
    if (place == allocation_.end() ||
        place - allocation_.begin() != std::ranges::find(before, node.index) - before.begin())
      node.environment.erase("NODE_RANK");
    if (allocation_.front() != before.front()) node.environment["MASTER_ADDR"] = master().address;
    give_ranks(node);
  }
}

void World::add_spare() {
  nodes.push_back(fresh_node(layout.cluster_nodes()));
  ++layout.spares;
}

void World::quieten_nccl() {
  nccl_is_quiet = true;
  for (Node& node : nodes) node.environment.erase("NCCL_DEBUG");
}

void World::set_workload(WorkloadProfile profile) {
  workload = std::move(profile);
  for (const auto& [name, value] : workload.settings) settings.set(name, value);
  if (!job_offers(Capability::kSettings)) settings.gpu_memory_mib = workload.gpu_memory_mib;
}

std::optional<GpuUse> World::gpu_use(int rank) {
  needs_measuring = workload.use_by_rank.empty();
  return needs_measuring ? std::nullopt : std::optional(workload.use_by_rank.at(rank));
}

void World::stretch_deadlines(int factor) {
  std::vector deadlines = {&settings.init_timeout_ms, &settings.collective_timeout_ms,
                           &settings.grace_ms};
  for (Patch& patch : patches) deadlines.push_back(&patch.hook.duration_ms);
  for (int* deadline : deadlines) {
    *deadline = static_cast<int>(
        std::min<std::int64_t>(std::int64_t{*deadline} * factor, Settings::kLongestWaitMs));
  }
  for (Node& node : nodes) node.environment[kRetryPause] = std::to_string(kRetryPauseMs * factor);
}

}  // namespace rankdrill
