#include "runner/node/node_tests/dcgmi/tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace rankdrill::dcgm {
namespace {

constexpr std::array kResultNames = {"Skip", "Pass", "Fail"};

void print_rule(char fill) {
  fmt::print("+{}+{}+\n", std::string(27, fill), std::string(48, fill));
}

void print_section(std::string_view title) {
  const char edge = title == "Metadata" || title == "Deployment" ? '|' : '+';
  fmt::print("{0}{1:-<27}+{2:-<48}{0}\n", edge, fmt::format("-----  {}  ", title), "");
}

// DCGM cuts a long message into rows with no regard for its words.
void print_cell(std::string_view name, std::string_view text) {
  constexpr std::size_t kWidth = 45;
  for (std::size_t at = 0; at < text.size(); at += kWidth)
    fmt::print("| {:25} | {:46} |\n", at == 0 ? name : "", text.substr(at, kWidth));
}

}  // namespace

DiagnosticTable::DiagnosticTable(const smi::Gpus& gpus, bool is_verbose) : is_verbose_(is_verbose) {
  const vgpu::NodeState& node = gpus.front().node;
  fmt::print("Successfully ran diagnostic for group.\n");
  print_rule('-');
  print_cell("Diagnostic", "Result");
  print_rule('=');
  print_section("Metadata");
  if (node.driver.is_loaded) print_cell("Driver Version Detected", vgpu::module_release(node));
  const Strings ids(gpus.size(), fmt::format("{:x}", vgpu::kGpuDeviceId >> 16U));
  print_cell("GPU Device IDs Detected", fmt::to_string(fmt::join(ids, ", ")));
}

void DiagnosticTable::print(const Check& check, const std::map<int, Verdict>& verdicts) {
  if (std::exchange(category_, check.category) != check.category) print_section(check.category);
  Verdict::Result overall = Verdict::kSkip;
  for (const auto& [gpu, verdict] : verdicts) overall = std::max(overall, verdict.result);
  print_cell(check.name, kResultNames.at(overall));
  for (const auto& [gpu, verdict] : verdicts) {
    print_cell("", fmt::format("GPU{}: {}", gpu, kResultNames.at(verdict.result)));
    for (const std::string& warning : verdict.warnings)
      print_cell(fmt::format("Warning: GPU{}", gpu), warning);
    if (!is_verbose_) continue;
    for (const std::string& note : verdict.notes) print_cell(fmt::format("Info: GPU{}", gpu), note);
  }
}

void DiagnosticTable::print_end() { print_rule('-'); }

void print_discovery(const smi::Gpus& gpus) {
  const std::string rule = fmt::format("+{:-<8}+{:-<70}+\n", "", "");
  const auto row = [](std::string_view id, std::string_view text) {
    return fmt::format("| {:6} | {:68} |\n", id, text);
  };
  fmt::print("{} found (Active).\n{}{}{}", counted(gpus.size(), "GPU"), rule,
             row("GPU ID", "Device Information"), rule);
  for (const smi::Gpu& gpu : gpus) {
    fmt::print("{}{}{}{}", row(std::to_string(gpu.index), fmt::format("Name: {}", vgpu::kGpuName)),
               row("", "PCI Bus ID: " + gpu.bus_id()),
               row("", "Device UUID: " + vgpu::uuid_text(gpu.index)), rule);
  }
}

}  // namespace rankdrill::dcgm
