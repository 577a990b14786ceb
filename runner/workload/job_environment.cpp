#include "runner/workload/job_environment.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/clock.h"
#include "runner/cluster/variables.h"
#include "sim/node_paths.h"

namespace rankdrill {

std::string nccl_path(const std::string& version) {
  return fmt::format("/opt/nccl-{}/libnccl.so.2", version);
}

void link_nccl(const NcclRelease& own, const Installation& at) {
  std::string target = nccl_path(own.version);
  if (at.node.nccl == Node::kACutOffCopy) {
    std::string head(48, '\0');  // Less than its header. Given more, the loader would map the rest.
    checked(read(open_file(at.files.written + target, O_RDONLY).get(), head.data(), head.size()),
            "cannot read libnccl");
    target = nccl_path("local");
    write_file(at.files.file(target), head);
  }
  if (at.node.nccl == Node::kAnotherRelease) target = nccl_path(at.second_nccl.value().version);
  if (at.node.nccl == Node::kNothing) target = nccl_path("2.21.5");
  at.files.link(node_path::kNccl, at.files.seen + target);
}

// Nodes with namespaces have no real fabric, but a user's settings may ask for one.
bool forces_sockets(const World& world, Capabilities offers) {
  if (world.has_fabric()) return false;
  if (offers.has(Capability::kNamespaces)) return !world.job_offers(Capability::kSelfContained);
  return world.needs_sockets || offers.has(Capability::kVirtualGpus);
}

bool forces_sockets(const Hardware& hardware, const Cluster& cluster) {
  return forces_sockets(cluster.world(), hardware.offers() | cluster.offers());
}

void add_nccl_variables(const Hardware& hardware, const Cluster& cluster, const Node& node,
                        Environment& environment) {
  environment["NCCL_DEBUG_TIMESTAMP_LEVELS"] = "ALL";
  environment["NCCL_DEBUG_TIMESTAMP_FORMAT"] = kNcclTimestampFormat;
  // A node that sees the host's files would pass for the host.
  if (const std::string& root = cluster.host(node).root; !root.empty()) {
    environment[node_path::kRootVariable] = root;
    environment["NCCL_HOSTID"] = node.name;
  }
  // A request then fails after 0.5 s, and not 34 s. A change of state is given up after 0.3 s, and
  // not a minute.
  if (cluster.world().has_fabric()) {
    environment["NCCL_IB_TIMEOUT"] = "14";
    environment["NCCL_IB_MQP_RETRY_CNT"] = "2";
  }
  if (!forces_sockets(hardware, cluster)) return;
  environment["NCCL_NET"] = "Socket";
  environment["NCCL_MNNVL_ENABLE"] = "0";
}

Environment placement_variables(const World& world, const Node& node) {
  Environment variables;
  if (world.has_slurm())
    copy_variables(world.fresh_node(node.index).environment, variables,
                   {"MASTER_ADDR", "NODE_RANK"});
  return variables;
}

void write_job_env(const Installation& at, const JobEnv& contents) {
  std::string text =
      at.world.has_slurm() ? "export NODE_RANK=\"${SLURM_NODEID:-$NODE_RANK}\"\n" : "";
  const Environment placement = placement_variables(at.world, at.node);
  for (const auto& [name, value] : contents.variables) {
    if (!placement.contains(name) || placement.at(name) != value)
      text += fmt::format("export {}={}\n", name, shell_quoted(value));
  }
  text += contents.lines;
  if (at.node.open_file_limit) text += fmt::format("ulimit -n {}\n", *at.node.open_file_limit);
  if (at.node.locked_memory_kib) text += fmt::format("ulimit -Sl {}\n", *at.node.locked_memory_kib);
  // One release can take another's bytes for a count, and then allocate and clear that much.
  if (at.second_nccl) text += fmt::format("ulimit -Sd {:.0f}\n", 1024 * contents.most_data_mib);
  write_file(at.files.file(node_path::kEnvironment), text);
}

}  // namespace rankdrill
