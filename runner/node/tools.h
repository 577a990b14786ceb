// The tools of a node that no package provides.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/text.h"

namespace rankdrill {

inline constexpr std::array kNodeTools = {"nvidia-smi",  "stacks",  "collectives",  "open-files",
                                          "gpu-test",    "dmesg",   "ras",          "node-pids",
                                          "signal-rank", "end-job", "rank-process", "break-link"};
// Modelled from the state of a node with virtual GPUs. They come before the host's on its PATH.
inline constexpr std::array kVirtualGpuTools = {
    "gpu-summary", "lsmod", "modinfo", "modprobe", "rmmod", "systemctl", "journalctl", "sudo"};
inline constexpr std::array kPyTorchTools = {"py-stacks", "dump-flight-recorders",
                                             "memory-summaries", "pack-files"};
// For a node without namespaces, in place of nc, ip, nft and tc.
inline constexpr std::array kNetworkTools = {"dial", "interfaces", "firewall", "shaper"};

// Gives its exit status, or nothing if there is no tool of this name.
std::optional<int> run_tool(std::string_view name, const Strings& arguments);

}  // namespace rankdrill
