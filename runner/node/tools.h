// The tools of a node that no package provides.
#pragma once

#include <array>
#include <string_view>

#include "base/text.h"

namespace rankdrill {

inline constexpr std::array kNodeTools = {"nvidia-smi",  "stacks",  "collectives",  "open-files",
                                          "gpu-test",    "dmesg",   "ras",          "node-pids",
                                          "signal-rank", "end-job", "rank-process", "break-link"};
inline constexpr std::array kPyTorchTools = {"py-stacks", "dump-flight-recorders",
                                             "memory-summaries", "pack-files"};
// For a node without namespaces, in place of nc, ip, nft and tc.
inline constexpr std::array kNetworkTools = {"dial", "interfaces", "firewall", "shaper"};

// False if there is none of this name.
bool run_tool(std::string_view name, const Strings& arguments);

}  // namespace rankdrill
