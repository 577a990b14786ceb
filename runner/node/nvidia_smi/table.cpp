#include "runner/node/nvidia_smi/table.h"

#include <fmt/format.h>

#include <string>

#include "runner/node/nvidia_smi/fields.h"

namespace rankdrill::smi {
namespace {

void print_border() { fmt::print("+{:-<89}+\n", ""); }
void print_divider() { fmt::print("+{0:-<41}+{0:-<24}+{0:-<22}+\n", ""); }

void print_cells(const std::string& left, const std::string& middle, const std::string& right) {
  fmt::print("|{:<41}|{:>23} |{:>21} |\n", left, middle, right);
}

void print_gpu_rows(const Gpu& gpu) {
  const auto bare = [&](const char* field) { return field_text(gpu, field, false); };
  const auto watts = [&](const char* field) {
    return fmt::format("{:.0f}W", std::stod(bare(field)));
  };
  const std::string name = fmt::format("{:>4}  {:<31}On", gpu.index, bare("name"));
  const std::string memory =
      fmt::format("{}MiB / {:>6}MiB", bare("memory.used"), bare("memory.total"));
  if (vgpu::is_hung(gpu.state())) {
    print_cells(name, gpu.bus_id() + " N/A", "ERR!");
    print_cells("ERR!  ERR! ERR!             N/A  /  N/A", memory, "N/A      Default");
    print_cells("", "", "ERR!");
  } else {
    print_cells(name, gpu.bus_id() + " Off", bare("ecc.errors.uncorrected.volatile.total"));
    print_cells(fmt::format(" N/A {:>4}C {:>5} {:>15} / {:>5}", bare("temperature.gpu"),
                            bare("pstate"), watts("power.draw"), watts("power.limit")),
                memory, bare("utilization.gpu") + "%      Default");
    print_cells("", "", bare("mig.mode.current"));
  }
  print_divider();
}

void print_process_table(const Gpus& gpus) {
  constexpr std::size_t kLongestName = 37;
  print_border();
  fmt::print("| {:<88}|\n", "Processes:");
  fmt::print("|  GPU   GI   CI              PID   Type   {:<36}GPU Memory |\n", "Process name");
  fmt::print("|        ID   ID{:<63}Usage      |\n", "");
  fmt::print("|{:=<89}|\n", "");
  bool has_any = false;
  for (const Gpu& gpu : gpus) {
    for (Process& each : gpu.processes()) {
      if (each.name.size() > kLongestName)
        each.name.replace(0, each.name.size() - kLongestName + 3, "...");
      fmt::print("|{:>5}   N/A  N/A {:>15}      C   {:<37}{:>6}MiB |\n", gpu.index, each.pid,
                 each.name, each.mib);
      has_any = true;
    }
  }
  if (!has_any) fmt::print("|  {:<87}|\n", "No running processes found");
  print_border();
}

}  // namespace

// The marker shares the date's line, so that a script finds every other line where it expects it.
void print_table(const Gpus& gpus) {
  const vgpu::NodeState& node = gpus.front().node;
  fmt::print("{}       (modelled by rankdrill)\n", date_text());
  print_border();
  fmt::print("| NVIDIA-SMI {:<23}Driver Version: {:<15}CUDA Version: {:<9}|\n",
             vgpu::library_release(node), vgpu::module_release(node),
             vgpu::cuda_version_text(node.driver_cuda_version));
  print_divider();
  print_cells(" GPU  Name                 Persistence-M", "Bus-Id          Disp.A",
              "Volatile Uncorr. ECC");
  print_cells(" Fan  Temp   Perf          Pwr:Usage/Cap", "Memory-Usage", "GPU-Util  Compute M.");
  print_cells("", "", "MIG M.");
  fmt::print("|{0:=<41}+{0:=<24}+{0:=<22}|\n", "");
  for (const Gpu& gpu : gpus) print_gpu_rows(gpu);
  fmt::print("\n");
  print_process_table(gpus);
}

}  // namespace rankdrill::smi
