// Empty nodes to put a job on. They all end when this object does, or this process, even by
// SIGKILL. Each type of cluster implements this.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/clock.h"
#include "runner/cluster/address_map.h"
#include "runner/process/command_pool.h"

namespace rankdrill {

// The port on which an earlier run, of one rank, meets itself.
inline constexpr int kEarlierRunPort = 1999;

class Nodes {
 public:
  virtual ~Nodes() = default;

  virtual const AddressMap& address_map() const = 0;
  // The user's variables, as they are on that node.
  virtual Environment user_environment(int node) const = 0;
  // The same, as a job that was launched on these nodes in the usual way would find them.
  virtual Environment job_environment(const Node& node) const {
    return user_environment(node.index);
  }
  // What the cluster's own tools need, in a shell that inherits nothing.
  virtual void add_tool_variables(int /*node*/, Environment& /*environment*/) const {}

  // Has `write` make each node's files, and any login node's, under the folder that it is given. It
  // may run in a child.
  using WriteFiles = std::function<void(int node, const std::string& under)>;
  virtual void populate(const WriteFiles& write) const = 0;
  // Lines of shell that finish a populated node.
  virtual Strings setup_commands(const Node& /*node*/) const { return {}; }
  // Reap every process that is started so before the nodes end.
  virtual Task place(int node, Command command) const = 0;
  // Where this process can read a node's files. Called only on a cluster that offers kNamespaces.
  virtual fs::path root_from_outside(int /*node*/) const { return {}; }

  virtual bool is_up(int node) const = 0;
  // Every node ends by itself after this long, unless this is called again. Nothing means never.
  virtual void expire_after(std::optional<Milliseconds> limit) const = 0;
  // Throws CannotRun if a node has gone that no fault took down.
  virtual void check_intact() const {}
  // Called only on a cluster that offers kPowerControl.
  virtual void cause_outage(const Node& /*node*/, Outage::Kind /*kind*/) {}
};

}  // namespace rankdrill
