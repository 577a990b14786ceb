#include "runner/cluster/sandbox/network.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "runner/cluster/sandbox/firewall.h"
#include "runner/cluster/sandbox/netlink.h"
#include "runner/node/network.h"

namespace rankdrill {
namespace {

constexpr const char* kBridge = "switch";
constexpr const char* kInterface = "eth0";

std::string port_of(int node) { return fmt::format("port{}", node); }

}  // namespace

void add_switch() { Netlink().add_bridge(kBridge); }

void plug_in(const World& world, const std::vector<pid_t>& inits) {
  Netlink netlink;
  for (int i = 0; i < world.layout.nodes; ++i) {
    const Cable& cable = world.nodes[i].cable;
    netlink.add_cable(kBridge, port_of(i), kInterface, inits.at(i));
    netlink.set_mtu(port_of(i), cable.switch_mtu);
    if (cable.loss_percent > 0) drop_at_random(port_of(i), cable.loss_percent);
  }
}

void unplug(int node) { Netlink().set_up(port_of(node), false); }

void configure_interfaces(const World& world, const Node& node) {
  // IPv6 would only add link-local addresses to every listing.
  const fs::path no_ipv6 = "/proc/sys/net/ipv6/conf/all/disable_ipv6";
  if (fs::exists(no_ipv6)) write_file(no_ipv6, "1");
  // An unused address is then unreachable after 0.15 s, not 3 s, and a rejection is never delayed.
  write_file(fmt::format("/proc/sys/net/ipv4/neigh/{}/retrans_time_ms", kInterface), "50");
  write_file("/proc/sys/net/ipv4/icmp_ratelimit", "0");

  Netlink netlink;
  netlink.add_address(kInterface, node.address, 24);
  netlink.set_mtu(kInterface, node.cable.node_mtu);
  // A veth passes a batch of segments as one packet, past any MTU and any rule that counts packets.
  const auto drops_some = [&](const Node& each) {
    return each.cable.switch_mtu < node.cable.node_mtu || each.cable.loss_percent > 0;
  };
  if (std::ranges::any_of(world.nodes, drops_some)) netlink.send_single_segments(kInterface);
  netlink.set_up(kInterface, true);
  netlink.set_up("lo", true);
  if (node.has_docker_bridge) {
    netlink.add_bridge("docker0");
    netlink.add_address("docker0", kDockerAddress, 16);
  }
  load_firewall(node.firewall);
}

Strings shaping_commands(const World& world, const Node& node) {
  Strings commands;
  if (node.cable.rate_mbit > 0) {
    commands.push_back(fmt::format(
        "tc qdisc add dev eth0 root tbf rate {}mbit burst 32kb limit 8mb", node.cable.rate_mbit));
  }
  // On a lossy network TCP is scaled down with the job: smaller segments, so that a step has many,
  // and a tenth of its shortest timeout. Reno is named because hosts' defaults differ.
  if (std::ranges::any_of(world.nodes,
                          [](const Node& each) { return each.cable.loss_percent > 0; })) {
    commands.push_back(fmt::format(
        "ip route change {}0/24 dev eth0 advmss 1000 rto_min 20ms congctl reno", kSubnetPrefix));
  }
  return commands;
}

}  // namespace rankdrill
