// The kernel's modules for a node's virtual GPUs and adapters. Loading and unloading one changes
// the node's state, and never the host's kernel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::admin {

struct Module {
  std::string name;
  int bytes;
  Strings needs;

  bool is_nvidias() const { return name.starts_with("nvidia"); }
};

class Modules {
 public:
  explicit Modules(vgpu::NodeState& node);

  // Those that are installed. Each comes before those that it needs.
  const std::vector<Module>& all() const { return all_; }
  // A hyphen stands for an underscore. Null if there is none of this name.
  const Module* find(std::string_view name) const;

  bool is_loaded(const Module& module) const;
  // The loaded modules that need it.
  Strings dependants(const Module& module) const;
  // Those, and the processes and services that have it open.
  int use_count(const Module& module) const;

  // With all that it needs.
  void load(const Module& module);
  // For one of NVIDIA's that nothing uses.
  void unload(const Module& module);

 private:
  int gpu_processes() const;
  void set_loaded(const std::string& name, bool is_loaded);

  vgpu::NodeState& node_;
  std::vector<Module> all_;
};

}  // namespace rankdrill::admin
