#include "runner/node/tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "base/errors.h"
#include "base/files.h"
#include "base/spelling.h"
#include "base/text.h"
#include "runner/node/admin/module_tools.h"
#include "runner/node/admin/service_tools.h"
#include "runner/node/admin/sudo.h"
#include "runner/node/network_tools.h"
#include "runner/node/nvidia_smi/gpu_summary.h"
#include "runner/node/nvidia_smi/nvidia_smi.h"
#include "runner/node/processes.h"
#include "runner/node/rank_tools.h"
#include "sim/hardware/fabric/port_changes.h"
#include "sim/node_paths.h"
#include "sim/recorder.h"

namespace rankdrill {
namespace {

void show_kernel_log(const Strings& /*arguments*/) {
  fmt::print("{}", read_file(node_path::here(node_path::kKernelLog)));
}

void show_stacks(const Strings& /*arguments*/) {
  for (const FlightRecord& record : recorder::records_of_this_node()) {
    std::string stack = "main";
    for (int i = 0; i < std::min(record.depth, FlightRecord::kFrames); ++i) {
      stack += fmt::format(" > {}", record.frames[i].data());
    }
    fmt::print("rank {} (pid {}, {}): {}\n", record.rank, record.pid,
               describe(process_state(record.pid)), stack);
  }
}

void show_open_files(const Strings& /*arguments*/) {
  const auto show = [](int rank, pid_t pid) {
    std::error_code ended;
    const auto count =
        std::distance(fs::directory_iterator(fmt::format("/proc/{}/fd", pid), ended), {});
    if (count > 0) fmt::print("rank {} (pid {}) has {} files open\n", rank, pid, count);
  };
  for (const FlightRecord& record : recorder::records_of_this_node()) show(record.rank, record.pid);
  if (!fs::exists(node_path::here(kFlightRecorderFolder))) return;  // It is not the PyTorch job.
  for (const TorchrunRank& each : torchrun_ranks()) {
    if (each.pid) show(each.rank, *each.pid);
  }
}

void show_collectives(const Strings& /*arguments*/) {
  for (const FlightRecord& record : recorder::records_of_this_node()) {
    if (record.started == 0) fmt::print("rank {} has called none\n", record.rank);
    const auto first = std::max<std::int64_t>(1, record.started - FlightRecord::kOperations + 1);
    for (auto number = first; number <= record.started; ++number) {
      const FlightRecord::Operation& operation = record.operation(number);
      fmt::print("rank {} collective {}: {} of {}, {}\n", record.rank, number,
                 operation.name.data(), operation.elements,
                 number <= record.completed ? "completed" : "pending");
    }
  }
}

void test_gpus(const Strings& /*arguments*/) {
  const std::string program = node_path::here(node_path::kJobProgram);
  checked(execl(program.c_str(), "train", "--self-test", nullptr), program);
}

void show_pids(const Strings& /*arguments*/) {
  std::vector<pid_t> pids;
  for (const ProcessInfo& each : processes_of_this_node()) pids.push_back(each.pid);
  fmt::print("{}\n", fmt::join(pids, ","));
}

void show_rank_process(const Strings& arguments) {
  if (arguments.size() != 1) throw BadInput("usage: rank-process LOCAL_RANK");
  const pid_t pid = find_worker(parse_integer("the rank", arguments[0], 0, INT32_MAX));
  fmt::print("{} ({})\n", pid, trim(proc_file(pid, "comm")));
}

void signal_rank(const Strings& arguments) {
  if (arguments.size() != 2) throw BadInput("usage: signal-rank LOCAL_RANK SIGNAL_NUMBER");
  const pid_t pid = find_worker(parse_integer("the rank", arguments[0], 0, INT32_MAX));
  const rlimit no_core{};
  prlimit(pid, RLIMIT_CORE, &no_core, nullptr);
  checked(kill(pid, parse_integer("the signal", arguments[1], 1, SIGRTMAX)), "kill");
}

// The cable and the adapter are the node's first. Without power it loses every link.
void break_link(const Strings& arguments) {
  const vgpu::NodeState& here = vgpu::NodeState::of_this_node();
  if (arguments.size() != 2 || !here.has_fabric())
    throw BadInput("usage, on a node with a fabric: break-link NODE_NUMBER cable|adapter|power");
  const int node =
      parse_integer("the node", arguments[0], 0, vgpu::FabricState::of_this_cluster().nodes - 1);
  const std::string& part = arguments[1];
  choose("part", part, {"cable", "adapter", "power"});
  for (int index = 0; index < (part == "power" ? here.adapter_count : 1); ++index) {
    vgpu::change_adapter({node, index}, [&](vgpu::Adapter& adapter) {
      if (part == "adapter") {
        adapter.condition.has_failed = true;
      } else {
        adapter.condition.has_signal = false;
      }
    });
  }
}

// A launcher that is killed leaves its workers behind.
void end_job(const Strings& /*arguments*/) {
  for (const ProcessInfo& each : processes_of_the_job()) kill(each.pid, SIGKILL);
}

}  // namespace

std::optional<int> run_tool(std::string_view name, const Strings& arguments) {
  static const std::map<std::string_view, int (*)(vgpu::NodeState&, const Strings&)> modelled = {
      {"nvidia-smi", smi::nvidia_smi}, {"gpu-summary", smi::gpu_summary}, {"lsmod", admin::lsmod},
      {"modinfo", admin::modinfo},     {"modprobe", admin::modprobe},     {"rmmod", admin::rmmod},
      {"systemctl", admin::systemctl}, {"journalctl", admin::journalctl}};
  if (const auto tool = modelled.find(name); tool != modelled.end())
    return tool->second(vgpu::NodeState::of_this_node(), arguments);
  if (name == "sudo") return admin::sudo(arguments);

  static const std::map<std::string_view, void (*)(const Strings&)> tools = {
      {"stacks", show_stacks},
      {"collectives", show_collectives},
      {"py-stacks", show_python_stacks},
      {"dump-flight-recorders", dump_flight_recorders},
      {"memory-summaries", show_allocators},
      {"pack-files", pack_files},
      {"rank-process", show_rank_process},
      {"open-files", show_open_files},
      {"gpu-test", test_gpus},
      {"dmesg", show_kernel_log},
      {"ras", show_ras},
      {"node-pids", show_pids},
      {"signal-rank", signal_rank},
      {"break-link", break_link},
      {"end-job", end_job},
      {"dial", dial},
      {"interfaces", show_interfaces},
      {"firewall", show_firewall},
      {"shaper", show_shaper}};
  const auto tool = tools.find(name);
  if (tool == tools.end()) return std::nullopt;
  tool->second(arguments);
  return kExitDone;
}

}  // namespace rankdrill
