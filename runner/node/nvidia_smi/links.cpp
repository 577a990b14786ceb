#include "runner/node/nvidia_smi/links.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <thread>

#include "runner/node/nvidia_smi/fields.h"
#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::smi {
namespace {

constexpr const char* kTopologyLegend = R"(
Legend:

  X    = Self
  SYS  = Through PCIe and the interconnect between NUMA nodes
  NODE = Through PCIe and more than one host bridge of a NUMA node
  PHB  = Through PCIe and one host bridge, which is usually the CPU
  PXB  = Through several PCIe bridges, and no host bridge
  PIX  = Through one PCIe bridge at most
  NV#  = Through a bonded set of # NVLinks
)";

int links_up(const Gpu& gpu) {
  int count = 0;
  for (int link = 0; link < vgpu::kNvLinksPerGpu; ++link)
    count += vgpu::is_nvlink_up(gpu.state(), link) ? 1 : 0;
  return count;
}

// Through NVSwitches, a GPU reaches any other with all its links.
std::string path_between(const Gpu& from, const Gpu& to) {
  if (from.index == to.index) return " X ";
  if (!from.node.has_nvlink()) return "PHB";
  return fmt::format("NV{}", std::min(links_up(from), links_up(to)));
}

// The driver lets go of an adapter that has failed.
Strings working_adapters(const vgpu::NodeState& node) {
  Strings names;
  for (int index = 0; index < node.adapter_count; ++index) {
    if (!node.adapters.at(index).condition.has_failed)
      names.push_back(vgpu::Port{.index = index}.name());
  }
  return names;
}

template <class PrintLink>
void print_each_link(const Gpus& gpus, std::optional<int> only_link, PrintLink print_link) {
  for (const Gpu& gpu : gpus) {
    if (!gpu.node.has_nvlink()) continue;
    fmt::print("{}\n", gpu.heading());
    if (vgpu::is_hung(gpu.state())) {
      fmt::print("NVML: Unable to retrieve NVLink information: {}\n", kRequiresReset);
      continue;
    }
    for (int link = 0; link < vgpu::kNvLinksPerGpu; ++link) {
      if (only_link.value_or(link) == link) print_link(gpu.state(), link);
    }
  }
}

}  // namespace

// All of a node's GPUs and adapters are behind one PCIe switch, as its /sys shows.
void print_topology(const Gpus& gpus) {
  const Strings adapters = working_adapters(gpus.front().node);
  Strings columns;
  for (const Gpu& gpu : gpus) columns.push_back(fmt::format("GPU{}", gpu.index));
  for (std::size_t nic = 0; nic < adapters.size(); ++nic)
    columns.push_back(fmt::format("NIC{}", nic));
  const bool is_underlined = isatty(STDOUT_FILENO) != 0;
  fmt::print("\t{}{}\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID{}\n", is_underlined ? "\x1b[4m" : "",
             fmt::join(columns, "\t"), is_underlined ? "\x1b[0m" : "");

  for (std::size_t row = 0; row < columns.size(); ++row) {
    Strings cells(columns.size(), "PIX");
    cells[row] = " X ";
    if (row < gpus.size()) {
      std::ranges::transform(gpus, cells.begin(),
                             [&](const Gpu& to) { return path_between(gpus[row], to); });
      cells.push_back(fmt::format("0-{}\t0\t\tN/A", std::thread::hardware_concurrency() - 1));
    }
    fmt::print("{}\t{}\n", columns[row], fmt::join(cells, "\t"));
  }
  fmt::print("{}", kTopologyLegend);
  if (!adapters.empty()) fmt::print("\nNIC Legend:\n\n");
  for (std::size_t nic = 0; nic < adapters.size(); ++nic)
    fmt::print("  NIC{}: {}\n", nic, adapters[nic]);
}

void print_link_status(const Gpus& gpus, std::optional<int> only_link) {
  print_each_link(gpus, only_link, [](const vgpu::GpuState& gpu, int link) {
    fmt::print("\t Link {}: {}\n", link, vgpu::is_nvlink_up(gpu, link) ? "25 GB/s" : "<inactive>");
  });
}

void print_link_errors(const Gpus& gpus, std::optional<int> only_link) {
  print_each_link(gpus, only_link, [](const vgpu::GpuState& gpu, int link) {
    const vgpu::NvLinkErrors errors = vgpu::nvlink_errors(gpu, link);
    fmt::print(
        "\t Link {0}: Replay Errors: {1}\n\t Link {0}: Recovery Errors: {2}\n"
        "\t Link {0}: CRC Errors: {3}\n\n",
        link, errors.replays, errors.recoveries, errors.crc);
  });
}

}  // namespace rankdrill::smi
