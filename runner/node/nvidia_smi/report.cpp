#include "runner/node/nvidia_smi/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "runner/node/nvidia_smi/failure.h"
#include "runner/node/nvidia_smi/fields.h"

namespace rankdrill::smi {
namespace {

// Each line of a layout is a heading, or "label: value". A value may start with a field's name in
// braces, and whatever follows that is its unit.
struct Section {
  std::string_view name;  // For -d. One without a name is only in the whole report.
  std::string layout;
};

std::string ecc_counts(const char* heading, const char* since) {
  return fmt::format(R"(
    {0}
        SRAM Correctable: {{ecc.errors.corrected.{1}.sram}}
        SRAM Uncorrectable Parity: {{ecc.errors.uncorrected.{1}.sram}}
        SRAM Uncorrectable SEC-DED: {{ecc.errors.uncorrected.{1}.sram}}
        DRAM Correctable: {{ecc.errors.corrected.{1}.dram}}
        DRAM Uncorrectable: {{ecc.errors.uncorrected.{1}.dram}})",
                     heading, since);
}

const std::vector<Section>& report_sections() {
  static const std::vector<Section> sections = {
      {"", R"(
Product Name: {name}
Product Brand: NVIDIA
Product Architecture: Ampere
Display Active: {display_active}
Persistence Mode: {persistence_mode}
MIG Mode
    Current: {mig.mode.current}
    Pending: {mig.mode.pending}
Serial Number: {serial}
GPU UUID: {uuid}
Minor Number: {index}
VBIOS Version: {vbios_version}
GPU Recovery Action: {gpu_recovery_action}
GSP Firmware Version: {driver_version}
PCI
    Bus: {pci.bus}
    Device: {pci.device}
    Domain: {pci.domain}
    Device Id: {pci.device_id}
    Bus Id: {pci.bus_id}
    GPU Link Info
        PCIe Generation
            Max: {pcie.link.gen.max}
            Current: {pcie.link.gen.current}
            Device Current: {pcie.link.gen.gpucurrent}
            Device Max: {pcie.link.gen.gpumax}
            Host Max: {pcie.link.gen.hostmax}
        Link Width
            Max: {pcie.link.width.max}x
            Current: {pcie.link.width.current}x
Fan Speed: {fan.speed})"},
      {"performance", R"(
Performance State: {pstate}
Clocks Event Reasons
    Idle: {clocks_event_reasons.gpu_idle}
    Applications Clocks Setting: {clocks_event_reasons.applications_clocks_setting}
    SW Power Cap: {clocks_event_reasons.sw_power_cap}
    HW Slowdown: {clocks_event_reasons.hw_slowdown}
        HW Thermal Slowdown: {clocks_event_reasons.hw_thermal_slowdown}
        HW Power Brake Slowdown: {clocks_event_reasons.hw_power_brake_slowdown}
    Sync Boost: {clocks_event_reasons.sync_boost}
    SW Thermal Slowdown: {clocks_event_reasons.sw_thermal_slowdown})"},
      {"memory", R"(
FB Memory Usage
    Total: {memory.total}
    Reserved: {memory.reserved}
    Used: {memory.used}
    Free: {memory.free})"},
      {"compute", "Compute Mode: {compute_mode}"},
      {"utilization", R"(
Utilization
    GPU: {utilization.gpu}
    Memory: {utilization.memory}
    Encoder: {utilization.encoder}
    Decoder: {utilization.decoder})"},
      {"ecc", R"(
ECC Mode
    Current: {ecc.mode.current}
    Pending: {ecc.mode.pending}
ECC Errors)"},
      {"ecc", ecc_counts("Volatile", "volatile")},
      {"ecc", ecc_counts("Aggregate", "aggregate")},
      {"page_retirement", R"(
Retired Pages
    Single Bit ECC: {retired_pages.sbe}
    Double Bit ECC: {retired_pages.dbe}
    Pending Page Blacklist: {retired_pages.pending})"},
      {"row_remapper", R"(
Remapped Rows
    Correctable Error: {remapped_rows.correctable}
    Uncorrectable Error: {remapped_rows.uncorrectable}
    Pending: {remapped_rows.pending}
    Remapping Failure Occurred: {remapped_rows.failure}
    Bank Remap Availability Histogram
        Max: {remapped_rows.histogram.max} bank(s)
        High: {remapped_rows.histogram.high} bank(s)
        Partial: {remapped_rows.histogram.partial} bank(s)
        Low: {remapped_rows.histogram.low} bank(s)
        None: {remapped_rows.histogram.none} bank(s))"},
      {"temperature", fmt::format(R"(
Temperature
    GPU Current Temp: {{temperature.gpu}} C
    GPU T.Limit Temp: {{temperature.gpu.tlimit}} C
    GPU Shutdown Temp: {0} C
    GPU Slowdown Temp: {1} C
    GPU Max Operating Temp: {1} C
    Memory Current Temp: {{temperature.memory}} C)",
                                  vgpu::kShutdownCelsius, vgpu::kSlowdownCelsius)},
      {"power", R"(
GPU Power Readings
    Average Power Draw: {power.draw.average}
    Instantaneous Power Draw: {power.draw.instant}
    Current Power Limit: {enforced.power.limit}
    Requested Power Limit: {power.limit}
    Default Power Limit: {power.default_limit}
    Min Power Limit: {power.min_limit}
    Max Power Limit: {power.max_limit})"},
      {"clock", R"(
Clocks
    Graphics: {clocks.gr}
    SM: {clocks.sm}
    Memory: {clocks.mem}
    Video: {clocks.video}
Applications Clocks
    Graphics: {clocks.applications.gr}
    Memory: {clocks.applications.mem}
Max Clocks
    Graphics: {clocks.max.gr}
    SM: {clocks.max.sm}
    Memory: {clocks.max.mem})"},
      {"", R"(
Fabric
    State: {fabric.state}
    Status: {fabric.status})"},
      {"pids", ""},  // Its lines depend on the processes.
  };
  return sections;
}

void print_entry(const std::string& label, const std::string& value) {
  fmt::print("{:<42}: {}\n", label, value);
}

std::string filled_in(const Gpu& gpu, const std::string& value) {
  if (!value.starts_with('{')) return value;
  const std::size_t end = value.find('}');
  const std::string text = field_text(gpu, value.substr(1, end - 1));
  return text == kNotApplicable || text == kRequiresReset ? text : text + value.substr(end + 1);
}

void print_layout(const Gpu& gpu, const std::string& layout) {
  for (const std::string& line : split_lines(layout)) {
    if (const std::size_t colon = line.find(": "); colon != std::string::npos) {
      print_entry("    " + line.substr(0, colon), filled_in(gpu, line.substr(colon + 2)));
    } else if (!line.empty()) {
      fmt::print("    {}\n", line);
    }
  }
}

void print_process_entries(const Gpu& gpu) {
  const std::vector<Process> processes = gpu.processes();
  if (processes.empty()) return print_entry("    Processes", "None");
  fmt::print("    Processes\n");
  for (const Process& each : processes) {
    print_entry("        GPU instance ID", kNotApplicable);
    print_entry("        Compute instance ID", kNotApplicable);
    print_entry("        Process ID", std::to_string(each.pid));
    print_entry("            Type", "C");
    print_entry("            Name", each.name);
    print_entry("            Used GPU Memory", fmt::format("{} MiB", each.mib));
  }
}

}  // namespace

void print_report(const Gpus& gpus, const Strings& sections) {
  for (const std::string& name : sections) {
    if (name.empty() || std::ranges::count(report_sections(), name, &Section::name) == 0)
      throw Failure(Exit::kInvalidArgument, "Failed to parse --display/-d flags");
  }
  const vgpu::NodeState& node = gpus.front().node;
  fmt::print("\n==============NVSMI LOG==============\n\n");
  print_entry("Timestamp", date_text());
  print_entry("Driver Version", vgpu::module_release(node));
  print_entry("CUDA Version", vgpu::cuda_version_text(node.driver_cuda_version));
  print_entry("Modelled By", "rankdrill");
  fmt::print("\n");
  print_entry("Attached GPUs", std::to_string(node.count));
  for (const Gpu& gpu : gpus) {
    fmt::print("GPU {}\n", gpu.bus_id());
    for (const Section& section : report_sections()) {
      if (!sections.empty() && std::ranges::count(sections, section.name) == 0) continue;
      section.name == "pids" ? print_process_entries(gpu) : print_layout(gpu, section.layout);
    }
    fmt::print("\n");
  }
}

}  // namespace rankdrill::smi
