#include "runner/cluster/sandbox/sandbox.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>

#include "base/errors.h"
#include "runner/cluster/host_tools.h"
#include "runner/cluster/sandbox/network.h"
#include "runner/cluster/sandbox/node_root.h"
#include "runner/files/folders.h"
#include "runner/node/processes.h"
#include "runner/process/holder_process.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr int kSwitchNamespaces = CLONE_NEWUSER | CLONE_NEWNET;
constexpr int kNodeNamespaces =
    CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUTS | CLONE_NEWIPC;

constexpr const char* kWhatItNeeds =
    "The sandbox needs unprivileged user namespaces, and a kernel with bridge, veth and nftables.\n"
    "  Ubuntu 24.04: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\n"
    "  Docker:       docker run --security-opt seccomp=unconfined --security-opt "
    "apparmor=unconfined \\\n"
    "                           --security-opt systempaths=unconfined\n"
    "  Elsewhere:    sysctl user.max_user_namespaces must be above 0\n"
    "--cluster loopback needs none of that, and runs most drills.";

// The exec also replaces the new process's command line and memory, which know the answer.
HolderProcess start_init(const fs::path& program, const Placement& placement,
                         const std::function<void()>& prepare) {
  auto ends = make_socket_pair();
  const Command init{{program}, Environment{}, {{0, ends.second.get()}}};
  return {std::move(ends.first), fork_child(placement, [&] {
            prepare();
            exec_command(init);
          })};
}

// The switch is also the file server of a job that has a shared folder, of a fabric and of Slurm.
// Its nodes start from a copy of the switch's mounts.
int file_server_namespace(const World& world) {
  return shared_folders(world).empty() ? 0 : CLONE_NEWNS;
}

HolderProcess start_switch(const World& world) {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  const Placement placement{.create = kSwitchNamespaces | file_server_namespace(world)};
  return start_init(libexec_folder() / "init", placement, [&] {
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", fmt::format("0 {} 1", user));
    write_file("/proc/self/gid_map", fmt::format("0 {} 1", group));
    add_switches(world);
    if (file_server_namespace(world) != 0) mount_shared_volume(world);
  });
}

class SandboxNodes final : public Nodes {
 public:
  SandboxNodes(const World& world, const NodeRequest& request)
      : world_(world), switch_(start_switch(world)) {
    if (world.has_slurm()) machines_.push_back(world.login_node());
    if (!is_sealed()) address_map_.aliases.push_back({"", kOverlaidRoot, false});
    for (const Node& node : machines_) {
      address_map_.hosts.push_back({is_sealed() ? "" : kOverlaidRoot});
      nodes_.push_back(start_node(node, request));
    }
    run_children({on_switch()}, [&](int) {
      for (const Node& node : machines_) plug_in(world, node, nodes_[node.index].process.pid());
    });
    run_children(inside_each(), [&](int node) { configure_interfaces(world, machines_[node]); });
  }

  const AddressMap& address_map() const override { return address_map_; }
  Environment user_environment(int /*node*/) const override { return own_environment(); }
  // Here the user is root, in whose home folder older releases of NCCL would look.
  Environment job_environment(const Node& node) const override {
    Environment environment = user_environment(node.index);
    if (environment.contains("HOME"))
      environment.try_emplace("NCCL_CONF_FILE", environment["HOME"] + "/.nccl.conf");
    return environment;
  }

  void populate(const WriteFiles& write) const override {
    run_children(inside_each(), [&](int node) { write(node, address_map_.hosts.at(node).root); });
  }
  Strings setup_commands(const Node& node) const override { return shaping_commands(world_, node); }
  Task place(int node, Command command) const override {
    return {std::move(command), inside(node)};
  }
  fs::path root_from_outside(int node) const override {
    return fmt::format("/proc/{}/root", nodes_.at(node).process.pid());
  }

  bool is_up(int node) const override { return nodes_.at(node).holds(); }
  void expire_after(std::optional<Milliseconds> limit) const override {
    for (const HolderProcess& each : nodes_) each.expire_after(limit);
  }
  // A node that is switched off loses its cables first, so that no peer hears of it.
  void cause_outage(const Node& node, Outage::Kind kind) override {
    run_children({on_switch()}, [&](int) {
      kind == Outage::kPowerOff ? unplug_every_link(world_, node) : unplug(node, 0);
    });
    if (kind != Outage::kPowerOff) return;
    nodes_.at(node.index).process.signal(SIGKILL);
    nodes_.at(node.index).socket.close();
  }

 private:
  // A sealed node sees only the host's system programs, and what is shared with it.
  bool is_sealed() const { return world_.job_offers(Capability::kSelfContained); }

  HolderProcess start_node(const Node& node, const NodeRequest& request) const {
    const Placement placement{.host = switch_.process.pid(),
                              .join = CLONE_NEWUSER | file_server_namespace(world_),
                              .create = kNodeNamespaces};
    const std::string& root = address_map_.hosts.at(node.index).root;
    return start_init(
        (is_sealed() ? node_path::kPrograms : libexec_folder()) / "init", placement, [&] {
          checked(sethostname(node.name.data(), node.name.size()), "cannot set the host name");
          is_sealed() ? enter_node_root(world_, node, request.shares)
                      : overlay_host_root(world_, node, request.hidden_folder);
          fs::create_directories(root + "/run");
          write_file(root + kAncestorFile, "0");
        });
  }
  Placement inside(int node) const {
    return {.host = nodes_.at(node).process.pid(), .join = CLONE_NEWUSER | kNodeNamespaces};
  }
  std::vector<Placement> inside_each() const {
    std::vector<Placement> all;
    all.reserve(nodes_.size());
    for (const Node& node : machines_) all.push_back(inside(node.index));
    return all;
  }
  Placement on_switch() const { return {.host = switch_.process.pid(), .join = kSwitchNamespaces}; }

  World world_;
  std::vector<Node> machines_ = world_.nodes;  // And then any login node.
  AddressMap address_map_;
  HolderProcess switch_;
  std::vector<HolderProcess> nodes_;
};

class Sandbox final : public ClusterType {
 public:
  using ClusterType::ClusterType;

  Capabilities offers() const override {
    using enum Capability;
    return {kNamespaces, kSwitch, kPowerControl, kPrivateVolumes, kVacantAddresses, kLocalNodes};
  }
  void check_tools() const override {
    check_host_tools({{"ip", "iproute2"},
                      {"tc", "iproute2"},
                      {"nstat", "iproute2"},
                      {"nft", "nftables"},
                      {"ping", "iputils-ping"},
                      {"nc", "netcat-openbsd"}});
  }
  std::string self_test() const override {
    build(World({}, 0), {});
    check_tools();
    return "two nodes were built, with a bridge and firewalls";
  }
  std::unique_ptr<Nodes> build(const World& world, const NodeRequest& request) const override try {
    return std::make_unique<SandboxNodes>(world, request);
  } catch (const CannotRun& error) {
    throw CannotRun(fmt::format("cannot build the sandbox: {}.\n{}", error.what(), kWhatItNeeds));
  }
};

}  // namespace

std::shared_ptr<const ClusterType> make_sandbox(const ClusterSpec& spec) {
  return std::make_shared<Sandbox>(spec);
}

}  // namespace rankdrill
