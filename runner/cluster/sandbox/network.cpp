#include "runner/cluster/sandbox/network.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/files.h"
#include "runner/cluster/sandbox/firewall.h"
#include "runner/cluster/sandbox/netlink.h"
#include "runner/cluster/scheduler/management_network.h"
#include "runner/node/network.h"

namespace rankdrill {
namespace {

std::string bridge_of(int link) { return fmt::format("switch{}", link); }
std::string interface_of(int link) { return fmt::format("eth{}", link); }
std::string port_of(const Node& node, int link) {
  return fmt::format("port{}-{}", link, node.index);
}

constexpr const char* kManagementBridge = "management";
std::string management_port_of(const Node& node) { return fmt::format("mgmt-{}", node.index); }

// Whether any node's link to this network is so.
bool any_link(const World& world, int link, const std::function<bool(const NetworkLink&)>& is_so) {
  return std::ranges::any_of(world.nodes, [&](const Node& each) {
    return link < std::ssize(each.links) && is_so(each.links[link]);
  });
}

void tune_arp(const std::string& interface, const char* setting, int value) {
  write_file(fmt::format("/proc/sys/net/ipv4/neigh/{}/{}", interface, setting),
             std::to_string(value));
}

// A call to a node that has gone then fails within a second or two, and Slurm stops retrying it.
void configure_management_link(Netlink& netlink, const Node& node) {
  tune_arp(kManagementInterface, "retrans_time_ms", 50);
  tune_arp(kManagementInterface, "base_reachable_time_ms", 500);
  tune_arp(kManagementInterface, "delay_first_probe_time", 0);
  netlink.add_address(kManagementInterface, management_address(node), 24);
  netlink.set_up(kManagementInterface, true);
}

void configure_link(Netlink& netlink, const World& world, const Node& node, int link) {
  const std::string interface = interface_of(link);
  const int mtu = node.links[link].node_mtu;
  // An unused address is then unreachable after 0.15 s, not 3 s.
  tune_arp(interface, "retrans_time_ms", 50);
  netlink.add_address(
      interface, std::string(kNetworkPrefixes.at(link)) + node.address.substr(kSubnetPrefix.size()),
      24);
  netlink.set_mtu(interface, mtu);
  // A veth passes a batch of segments as one packet, past any MTU and any rule that counts packets.
  const auto drops_some = [&](const NetworkLink& each) {
    return each.switch_mtu < mtu || each.loss_percent > 0;
  };
  if (any_link(world, link, drops_some)) netlink.send_single_segments(interface);
  netlink.set_up(interface, true);
}

}  // namespace

void add_switches(const World& world) {
  Netlink netlink;
  for (int link = 0; any_link(world, link, [](const NetworkLink&) { return true; }); ++link)
    netlink.add_bridge(bridge_of(link));
  if (world.has_slurm()) netlink.add_bridge(kManagementBridge);
}

void plug_in(const World& world, const Node& node, pid_t init) {
  Netlink netlink;
  for (int link = 0; link < std::ssize(node.links); ++link) {
    const std::string port = port_of(node, link);
    netlink.add_cable(bridge_of(link), port, interface_of(link), init);
    netlink.set_mtu(port, node.links[link].switch_mtu);
    if (node.links[link].loss_percent > 0) drop_at_random(port, node.links[link].loss_percent);
  }
  if (world.has_slurm())
    netlink.add_cable(kManagementBridge, management_port_of(node), kManagementInterface, init);
}

void unplug(const Node& node, int link) { Netlink().set_up(port_of(node, link), false); }

void unplug_every_link(const World& world, const Node& node) {
  for (int link = 0; link < std::ssize(node.links); ++link) unplug(node, link);
  if (world.has_slurm()) Netlink().set_up(management_port_of(node), false);
}

void configure_interfaces(const World& world, const Node& node) {
  // IPv6 would only add link-local addresses to every listing.
  const fs::path no_ipv6 = "/proc/sys/net/ipv6/conf/all/disable_ipv6";
  if (fs::exists(no_ipv6)) write_file(no_ipv6, "1");
  write_file("/proc/sys/net/ipv4/icmp_ratelimit", "0");  // A rejection is never delayed.

  Netlink netlink;
  for (int link = 0; link < std::ssize(node.links); ++link)
    configure_link(netlink, world, node, link);
  netlink.set_up("lo", true);
  if (node.has_docker_bridge) {
    netlink.add_bridge("docker0");
    netlink.add_address("docker0", kDockerAddress, 16);
  }
  Strings trusted = {"lo"};
  if (world.has_slurm()) {
    configure_management_link(netlink, node);
    trusted.emplace_back(kManagementInterface);
  }
  load_firewall(node.firewall, trusted);
}

Strings shaping_commands(const World& world, const Node& node) {
  Strings commands;
  for (int link = 0; link < std::ssize(node.links); ++link) {
    if (const int rate = node.links[link].rate_mbit; rate > 0) {
      commands.push_back(
          fmt::format("tc qdisc add dev {} root tbf rate {}mbit burst 32kb limit 8mb",
                      interface_of(link), rate));
    }
    // On a lossy network TCP is scaled down with the job: smaller segments, so that a step has
    // many, and a tenth of its shortest timeout. Reno is named because hosts' defaults differ.
    if (any_link(world, link, [](const NetworkLink& each) { return each.loss_percent > 0; })) {
      commands.push_back(
          fmt::format("ip route change {}0/24 dev {} advmss 1000 rto_min 20ms congctl reno",
                      kNetworkPrefixes.at(link), interface_of(link)));
    }
  }
  return commands;
}

}  // namespace rankdrill
