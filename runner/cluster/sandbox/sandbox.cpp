#include "runner/cluster/sandbox/sandbox.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include "base/errors.h"
#include "runner/cluster/platform.h"
#include "runner/cluster/sandbox/firewall.h"
#include "runner/cluster/sandbox/netlink.h"

namespace rankdrill {
namespace {

constexpr int kSwitchNamespaces = CLONE_NEWUSER | CLONE_NEWNET;
constexpr int kNodeNamespaces =
    CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUTS | CLONE_NEWIPC;
constexpr const char* kBridge = "switch";
constexpr const char* kInterface = "eth0";

constexpr const char* kWhatItNeeds =
    "The sandbox needs unprivileged user namespaces, and a kernel with bridge, veth and nftables.\n"
    "  Ubuntu 24.04: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\n"
    "  Docker:       docker run --security-opt seccomp=unconfined --security-opt "
    "apparmor=unconfined \\\n"
    "                           --security-opt systempaths=unconfined\n"
    "  Elsewhere:    sysctl user.max_user_namespaces must be above 0";

void run_inside(const Placement& placement, const std::function<void()>& body) {
  const ExitStatus status = fork_child(placement, body).wait();
  if (!status.ok()) throw CannotRun("setting up a node ended in " + status.text());
}

void configure_network(const Node& node) {
  // IPv6 would only add link-local addresses to every listing.
  const fs::path no_ipv6 = "/proc/sys/net/ipv6/conf/all/disable_ipv6";
  if (fs::exists(no_ipv6)) write_file(no_ipv6, "1");
  // An unused address is then unreachable after 0.15 s, not 3 s, and a rejection is never delayed.
  write_file(fmt::format("/proc/sys/net/ipv4/neigh/{}/retrans_time_ms", kInterface), "50");
  write_file("/proc/sys/net/ipv4/icmp_ratelimit", "0");

  Netlink netlink;
  netlink.add_address(kInterface, node.address, 24);
  netlink.bring_up(kInterface);
  netlink.bring_up("lo");
  load_firewall(node.firewall);
}

}  // namespace

Sandbox::Sandbox(const World& world, std::vector<Share> shares) {
  shares.push_back({libexec_folder(), node_path::kPrograms});
  try {
    switch_.emplace(start_switch());
    for (const Node& node : world.nodes) inits_.push_back(start_node(world, node, shares));
    connect_nodes(world);
  } catch (const CannotRun& error) {
    throw CannotRun(fmt::format("cannot build the sandbox: {}.\n{}", error.what(), kWhatItNeeds));
  }
}

Placement Sandbox::inside(std::size_t node) const {
  return {.host = inits_.at(node).pid(), .join = CLONE_NEWUSER | kNodeNamespaces};
}

Process Sandbox::start_switch() const {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  const Command init{{libexec_folder() / "init"}, Environment{}, {{0, lifeline_.read.get()}}};
  return fork_child({.create = kSwitchNamespaces}, [&] {
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", fmt::format("0 {} 1", user));
    write_file("/proc/self/gid_map", fmt::format("0 {} 1", group));
    Netlink().add_bridge(kBridge);
    exec_command(init);
  });
}

Process Sandbox::start_node(const World& world, const Node& node,
                            const std::vector<Share>& shares) const {
  // The exec also replaces this process's command line and memory, which know the answer.
  const Command init{
      {fs::path(node_path::kPrograms) / "init"}, Environment{}, {{0, lifeline_.read.get()}}};
  return fork_child(
      {.host = switch_->pid(), .join = CLONE_NEWUSER, .create = kNodeNamespaces}, [&] {
        checked(sethostname(node.name.data(), node.name.size()), "cannot set the host name");
        enter_node_root(world, node, shares);
        exec_command(init);
      });
}

void Sandbox::connect_nodes(const World& world) const {
  run_inside({.host = switch_->pid(), .join = kSwitchNamespaces}, [&] {
    Netlink netlink;
    for (std::size_t i = 0; i < inits_.size(); ++i) {
      netlink.add_cable(kBridge, fmt::format("port{}", i), kInterface, inits_[i].pid());
    }
  });
  for (std::size_t i = 0; i < inits_.size(); ++i) {
    run_inside(inside(i), [&] { configure_network(world.nodes[i]); });
  }
}

}  // namespace rankdrill
