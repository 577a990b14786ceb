// A World's nodes, built. They stay up for as long as this lives.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runner/cluster/cluster_type.h"
#include "runner/secrets/secret_mask.h"

namespace rankdrill {

class Cluster {
 public:
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // As it was built, with the addresses and ports that the nodes really have.
  const World& world() const { return world_; }
  Capabilities offers() const { return offers_; }
  const Nodes& nodes() const { return *nodes_; }
  const AddressMap& address_map() const { return nodes_->address_map(); }
  const AddressMap::Host& host(const Node& node) const {
    return address_map().hosts.at(node.index);
  }
  // For whatever is saved of the nodes' output.
  const SecretMask& secret_mask() const { return secret_mask_; }

  bool is_up(const Node& node) const { return nodes_->is_up(node.index); }
  void check_intact() const { nodes_->check_intact(); }
  void expire_after(std::optional<Milliseconds> limit) const { nodes_->expire_after(limit); }

  // What a shell on the node starts with, before it reads job.env. It inherits nothing from the
  // user's environment, so a site's NCCL_* settings cannot change a drill.
  const Environment& environment(const Node& node) const { return environments_.at(node.index); }
  // What it inherits beside its standard streams, as in Command::descriptors.
  const std::map<int, int>& descriptors() const { return descriptors_; }
  // A line of shell on a node that is up, with the job's environment.
  Task task(const Node& node, const std::string& script) const;
  Output execute(const Node& node, const std::string& script) const;
  // The same on every node that is up, a few at a time.
  void execute_everywhere(
      const std::function<std::string(const Node&)>& script,
      const std::function<void(const Node&, const std::string& output)>& on_output = {}) const;
  // Throws CannotRun if it fails.
  void set_up(const Node& node, const std::string& script) const;

  // Those that the World has for this step, each once in the cluster's life.
  bool has_outages(int step) const;
  void cause_outages(int step);
  void note_in_kernel_log(const Node& node, const Strings& lines) const;

 protected:
  // Builds empty nodes. Throws CannotRun.
  Cluster(const World& world, const ClusterType& type, const NodeRequest& request);
  ~Cluster() = default;

  void set_environments(std::vector<Environment> by_node) { environments_ = std::move(by_node); }
  void set_descriptors(std::map<int, int> inherited) { descriptors_ = std::move(inherited); }
  void set_settings(const Settings& settings) { world_.settings = settings; }
  void allocate(std::vector<int> indices) {
    world_.allocate(std::move(indices), world_.layout.gpus_per_node);
  }
  void mask(const std::vector<NamedValue>& secrets) { secret_mask_ = SecretMask(secrets); }

 private:
  Capabilities offers_;
  std::unique_ptr<Nodes> nodes_;
  World world_;
  std::vector<Environment> environments_;
  std::map<int, int> descriptors_;
  SecretMask secret_mask_{std::vector<NamedValue>{}};
};

}  // namespace rankdrill
