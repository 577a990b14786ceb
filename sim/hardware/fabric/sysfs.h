// The part of /sys that shows a node's virtual hardware: its adapters, their places and its GPUs'
// on the PCIe bus, and the driver's modules. These are plain files, written from the node's state.
#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::vgpu {

// For a node that is being built, whose files are under `root`.
void create_sysfs(const std::string& root, const NodeState& node);

// A node's folder, locked against other writers for as long as this lives.
class SysfsFolder {
 public:
  explicit SysfsFolder(int node);
  ~SysfsFolder();
  SysfsFolder(const SysfsFolder&) = delete;
  SysfsFolder& operator=(const SysfsFolder&) = delete;

  void write_port(int adapter) const;  // With its counters.
  void write_counters(int adapter) const;
  void write_modules() const;

 private:
  const NodeState& node_;
  fs::path folder_;
  Descriptor lock_;
};

// Where this node keeps a path of /sys, if that is one of those which it has a copy of. A sandbox
// mounts the copy. On any other node, it is for NCCL and the tools to be led there.
std::string own_sysfs_path(std::string_view path);

}  // namespace rankdrill::vgpu
