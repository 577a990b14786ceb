// A node with virtual GPUs and nothing else: a folder with its state, its /sys and its tools.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <string>

#include "base/shared_file.h"
#include "runner/files/folders.h"
#include "runner/node/tools.h"
#include "sim/hardware/fabric/sysfs.h"
#include "sim/node_paths.h"
#include "tests/support/cli.h"

namespace rankdrill {

class BareNode : public testing::Test {
 protected:
  // From here on `node` is shared with the tools.
  void boot(const vgpu::NodeState& state) {
    for (const std::string& path :
         {vgpu::state_file_of(0), std::string(node_path::kGpus), std::string(node_path::kKernelLog),
          std::string(node_path::kLaunchScript)})
      fs::create_directories(at(path).parent_path());
    write_file(at(node_path::kLaunchScript), "");
    write_file(at(node_path::kKernelLog), "");
    write_shared(at(vgpu::state_file_of(0)), state);
    write_shared(at(vgpu::switches_file()), vgpu::FabricState{.nodes = 1});
    fs::create_symlink(at(vgpu::state_file_of(0)), at(node_path::kGpus));
    if (state.has_fabric()) vgpu::create_sysfs(root.path(), state);
    node = map_shared<vgpu::NodeState>(at(node_path::kGpus));

    fs::create_directories(at(node_path::kTools));
    const auto install = [&](const char* name) {
      fs::create_symlink(libexec_folder() / "node-tool", at(node_path::kTools) / name);
    };
    install("nvidia-smi");
    for (const char* name : kVirtualGpuTools) install(name);
  }

  static vgpu::NodeState on_ethernet(int gpus) {
    vgpu::NodeState state;
    state.count = gpus;
    return state;
  }
  static vgpu::NodeState on_infiniband() {
    vgpu::NodeState state = on_ethernet(2);
    state.fabric = vgpu::Fabric::kInfiniBand;
    state.adapter_count = 1;
    return state;
  }

  fs::path at(const std::string& path) const { return root.path().string() + path; }
  fs::path sys() const { return at(vgpu::sysfs_folder_of(0)); }

  // What a line of shell prints, on both streams, and then "exit N". Only the node's own tools are
  // on its PATH.
  std::string sh(const std::string& script) const {
    const Result result = run_program(
        {{"/bin/sh", "-c", "exec 2>&1; " + script},
         Environment{{"PATH", at(node_path::kTools)}, {node_path::kRootVariable, root.path()}}});
    return fmt::format("{}exit {}", result.out, result.status.code);
  }

  void hold(int gpu) const { node->gpus.at(gpu).holdings[0] = {getpid(), 3 << 20}; }
  void release(int gpu) const { node->gpus.at(gpu).holdings[0] = {}; }
  void show(int gpu, vgpu::Flaw flaw) const {
    node->gpus.at(gpu).condition.flaw = flaw;
    node->gpus.at(gpu).times_shown = 1;
  }

  TempFolder root;
  vgpu::NodeState* node = nullptr;
};

}  // namespace rankdrill
