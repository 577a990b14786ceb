// The services that a node's virtual hardware needs. Neither is a process: starting or stopping one
// changes the state of the node or of the fabric, and never the host's systemd.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::admin {

struct Service {
  enum State { kActive, kInactive, kFailed };

  // Has the parts that differ from one service to another.
  struct Daemon {
    std::string name;      // As its lines in the journal have it.
    std::string greeting;  // What it logs once it is up.
    std::function<bool()> is_running;
    std::function<void(bool)> set_running;
    // Why it would exit at once if it were started now.
    std::function<std::optional<std::string>()> obstacle;
    bool failed_at_boot = false;
  };

  std::string unit;  // "opensm.service".
  std::string description;
  Daemon daemon;

  State state() const;
  // Of its latest start or stop, each line as "program: message".
  Strings journal() const;
  // False if it fails to.
  bool start() const;
  void stop() const;

  // Whether it would start at boot, which until it is changed is whether it was started then.
  bool is_enabled() const;
  void set_enabled(bool is_enabled) const;

 private:
  std::string failure() const;
};

// nvidia-fabricmanager where there is NVLink, and opensm on the first node of InfiniBand.
std::vector<Service> services_of(vgpu::NodeState& node);

}  // namespace rankdrill::admin
