#include "runner/cluster/agent_nodes/agent_nodes.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <random>
#include <set>
#include <sstream>

#include "base/errors.h"
#include "base/shared_file.h"
#include "base/temporary_path.h"
#include "runner/cluster/node_files.h"
#include "runner/node/firewall_file.h"
#include "runner/node/rank_tools.h"
#include "runner/node/tools.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

// A drill leases one of these. Each is three /24s of 127.0.0.0/8, which are its planes.
constexpr int kLoopbackSubnets = 64 * 256;
enum Plane { kInterfacePlane, kLocalhostPlane, kDockerPlane };

NodeNetwork::Name network_name(std::string_view text) {
  NodeNetwork::Name name{};
  text.copy(name.data(), name.size() - 1);
  return name;
}

}  // namespace

AgentNodes::AgentNodes(const World& world, const std::vector<RemoteHost>& hosts)
    : nominal_(world), is_remote_(!hosts.empty()) {
  for (const Node& node : world.nodes) {
    const RemoteHost host = is_remote_ ? hosts.at(node.index) : RemoteHost{};
    address_map_.hosts.push_back({.host_name = host.name});
    agents_.emplace_back(host.launcher, is_remote_
                                            ? fmt::format("{} ({})", node.name, host.description)
                                            : node.name);
  }
  survey_hosts();
  give_addresses();
  assign_ports();
}

void AgentNodes::survey_hosts() {
  std::set<std::string> stacks;
  for (std::size_t i = 0; i < agents_.size(); ++i) {
    std::istringstream entries(agents_[i].must_run(agents_[i].helper({"describe"})));
    std::string entry;
    std::getline(entries, entry, '\0');
    stacks.insert(entry);
    std::getline(entries, entry, '\0');
    const Strings interface = split_words(entry);
    interfaces_.push_back(interface.empty() ? "" : interface[0]);
    addresses_.push_back(interface.empty() ? "" : interface.back());
    Environment& environment = environments_.emplace_back();
    while (std::getline(entries, entry, '\0')) {
      const std::size_t equals = entry.find('=');
      environment[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
    address_map_.hosts[i].root = environment.at(node_path::kRootVariable);
    address_map_.aliases.push_back({"", address_map_.hosts[i].root, false});
  }
  // Several slurmd can run on one host. They are then told apart as loopback nodes are.
  shares_host_ = stacks.size() == 1;
  const std::set different(addresses_.begin(), addresses_.end());
  if (!shares_host_ && (different.size() < addresses_.size() || different.contains(""))) {
    throw CannotRun(
        "the nodes do not each have an IPv4 address of their own; set NCCL_SOCKET_IFNAME to the "
        "interface that joins them");
  }
}

std::string AgentNodes::loopback_address(int plane, const std::string& nominal) const {
  return fmt::format("127.{}.{}.{}", 16 + 3 * (subnet_ / 256) + plane, subnet_ % 256,
                     nominal.substr(kSubnetPrefix.size()));
}

void AgentNodes::give_addresses() {
  for (std::random_device random; subnet_lease_.get() < 0;) {
    subnet_ = static_cast<int>(random() % kLoopbackSubnets);
    subnet_lease_ = claim_name(fmt::format("rankdrill-subnet-{}", subnet_)).value_or(Descriptor());
  }
  for (const Node& node : nominal_.nodes) {
    const int i = node.index;
    if (shares_host_) {
      interfaces_[i] = "eth0";
      addresses_[i] = loopback_address(kInterfacePlane, node.address);
    }
    address_map_.aliases.insert(
        address_map_.aliases.end(),
        {{node.address, addresses_[i]},
         {"127.0.0.1", loopback_address(kLocalhostPlane, node.address), false},
         {kDockerAddress, loopback_address(kDockerPlane, node.address), false}});
    if (const std::string& dialled = node.environment.at("MASTER_ADDR");
        nominal_.dials_a_vacant_address(node))
      address_map_.aliases.push_back({dialled, loopback_address(kInterfacePlane, dialled)});
  }
  if (interfaces_[0].starts_with("ib0"))
    interfaces_[0] = "eth0";  // To a scenario, there is no ib0.
  if (interfaces_[0] != "eth0") address_map_.aliases.push_back({"eth0", interfaces_[0]});
}

// Other jobs may be using the ports that the scenario names, so each is moved to one that is free.
void AgentNodes::assign_ports() {
  std::set ports = {std::to_string(nominal_.master_port), std::to_string(kEarlierRunPort)};
  for (const Node& node : nominal_.nodes) {
    ports.insert(node.environment.at("MASTER_PORT"));
    for (const ForeignProcess& foreign : node.foreign_processes) {
      if (foreign.kind == ForeignProcess::kListener) ports.insert(std::to_string(foreign.target));
    }
  }
  for (std::size_t i = 0; i < agents_.size(); ++i) {
    Strings arguments = {"network", addresses_[i]};
    // On real hosts, another drill with this seed may be looking for a port at this very moment.
    for (const std::string& port : ports) {
      const bool is_the_jobs = port == std::to_string(nominal_.master_port) && !shares_host_;
      arguments.push_back(is_the_jobs ? std::to_string(20'000 + subnet_ % 5000) : port);
    }
    const Strings found = split_words(agents_[i].must_run(agents_[i].helper(arguments)));
    firewall_ports_.push_back(std::stoi(found.at(0)));
    if (i > 0) continue;
    auto next = found.begin();
    for (const std::string& port : ports) {
      if (*++next != port) address_map_.aliases.push_back({port, *next});
    }
  }
}

void AgentNodes::write_network(int index, const std::string& under) const {
  const World world = address_map_.real(nominal_);
  const Node& node = world.nodes.at(index);
  const NetworkLink& link = node.first_link();
  const bool is_self_contained = world.job_offers(Capability::kSelfContained);
  const auto own = [&](int plane) {
    return inet_addr(loopback_address(plane, nominal_.nodes[index].address).c_str());
  };
  NodeNetwork network{
      .count = world.layout.cluster_nodes(),
      .own = index,
      .interface = network_name(interfaces_[0]),
      .master = network_name(node.environment.at("MASTER_ADDR")),
      .mtu = link.node_mtu != NetworkLink::kJumboMtu ? link.node_mtu : 0,
      .shares_host = shares_host_,
      .localhost = own(kLocalhostPlane),
      .docker = node.has_docker_bridge ? own(kDockerPlane) : 0,
      .has_own_nccl_conf = is_self_contained,
      .refuses_fabrics = world.has_fabric() || (!is_self_contained && world.needs_sockets)};
  for (int i = 0; i < network.count; ++i)
    network.peers.at(i) = {network_name(world.nodes[i].name), inet_addr(addresses_[i].c_str()),
                           firewall_ports_[i]};

  std::string rules;
  for (const PortRule& rule : kSiteRules) rules += line_of(rule);
  for (const PortRule& rule : node.firewall) rules += line_of(rule);
  for (const char* folder : {"/etc", "/run"}) fs::create_directories(under + folder);
  write_file(under + node_path::kHosts, world.hosts_file(node));
  write_file(under + node_path::kFirewall, rules);
  write_file(under + node_path::kShaper, fmt::format("{}\n", link.rate_mbit));
  write_shared(under + node_path::kNetwork, network);
  const NodeFiles files{under, address_map_.hosts.at(index).root};
  for (const char* name : kNetworkTools)
    files.link(fmt::format("{}/{}", node_path::kTools, name),
               files.seen + node_path::kPrograms + "/node-tool");
}

// A remote node's folder is on its own disk, so its files are made here and sent as an archive.
void AgentNodes::write_files(int node, const WriteFiles& write) const {
  const auto write_all_under = [&](const std::string& under) {
    write_network(node, under);
    if (nominal_.job_offers(Capability::kPyTorch) && !is_remote_ && node > 0)
      fs::create_symlink(address_map_.hosts.front().root + kSharedFolder, under + kSharedFolder);
    if (nominal_.has_fabric() && node > 0)
      fs::create_symlink(address_map_.hosts.front().root + node_path::kFabric,
                         under + node_path::kFabric);
    write(node, under);
  };
  const std::string& root = address_map_.hosts.at(node).root;
  if (!is_remote_) return write_all_under(root);

  const Descriptor archive(checked(memfd_create("archive", MFD_CLOEXEC), "memfd"));
  {
    const TempFolder scratch;
    write_all_under(scratch.path());
    const Command tar{{find_program("tar").value_or("/bin/tar"), "-cC", scratch.path(), "."},
                      {},
                      {{1, archive.get()}}};
    if (!spawn(tar).wait().ok()) throw CannotRun("tar could not pack a node's files");
  }
  checked(lseek(archive.get(), 0, SEEK_SET), "lseek");
  agents_[node].must_run(place(node, {{"tar", "-xmC", root}, Environment{}, {{0, archive.get()}}}));
}

void AgentNodes::populate(const WriteFiles& write) const {
  for (const Node& node : nominal_.nodes) write_files(node.index, write);
}

void AgentNodes::expire_after(std::optional<Milliseconds> limit) const {
  for (const Agent& each : agents_) each.holder().expire_after(limit);
}

void AgentNodes::check_intact() const {
  for (const Agent& each : agents_) each.check_up();
}

}  // namespace rankdrill
