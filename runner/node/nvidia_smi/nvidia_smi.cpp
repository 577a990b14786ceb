#include "runner/node/nvidia_smi/nvidia_smi.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <string_view>
#include <thread>

#include "runner/node/modelled.h"
#include "runner/node/nvidia_smi/controls.h"
#include "runner/node/nvidia_smi/failure.h"
#include "runner/node/nvidia_smi/gpu.h"
#include "runner/node/nvidia_smi/links.h"
#include "runner/node/nvidia_smi/query.h"
#include "runner/node/nvidia_smi/report.h"
#include "runner/node/nvidia_smi/request.h"
#include "runner/node/nvidia_smi/table.h"
#include "sim/hardware/kernel_records.h"
#include "sim/kernel_log.h"

namespace rankdrill::smi {
namespace {

std::string_view branch_of(std::string_view release) {
  return release.substr(0, release.rfind('.'));
}

void reach_driver(const vgpu::NodeState& node) {
  if (!node.driver.is_loaded) {
    throw Failure(Exit::kDriverNotLoaded,
                  "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver. "
                  "Make sure that the latest NVIDIA driver is installed and running.\n");
  }
  if (!node.driver.is_mismatched()) return;
  stage_kernel_lines(vgpu::version_mismatch_records(node));
  throw Failure(Exit::kVersionMismatch,
                fmt::format("Failed to initialize NVML: Driver/library version mismatch\n"
                            "NVML library version: {}",
                            branch_of(vgpu::library_release(node))));
}

void print_versions(const vgpu::NodeState& node) {
  fmt::print(
      "NVIDIA-SMI version  : {}\nNVML version        : {}\nDRIVER version      : {}\n"
      "CUDA Version        : {}\n",
      vgpu::library_release(node), branch_of(vgpu::library_release(node)),
      vgpu::module_release(node), vgpu::cuda_version_text(node.driver_cuda_version));
}

void act_on(const Gpus& gpus, const Request& request) {
  using enum Action;
  const auto is_one_of = [&](std::initializer_list<Action> actions) {
    return std::ranges::count(actions, request.action) > 0;
  };
  // The others name the GPU as virtual, or have a marker in their own text.
  if (is_one_of({kVersion, kTopology, kSetPowerLimit, kSetPersistence, kReset}))
    say_modelled("nvidia-smi");
  if (!is_one_of({kVersion, kList, kTopology, kQueryProcesses, kReset})) wait_for_firmware(gpus);
  switch (request.action) {
    case kTable:
      return print_table(gpus);
    case kHelp:
      return print_help();
    case kFieldHelp:
      return print_field_names();
    case kVersion:
      return print_versions(gpus.front().node);
    case kList:
      for (const Gpu& gpu : gpus) fmt::print("{}\n", gpu.heading());
      return;
    case kReport:
      return print_report(gpus, request.sections);
    case kQueryGpus:
    case kQueryRemappedRows:
    case kQueryProcesses:
      return print_query(gpus, request);
    case kTopology:
      return print_topology(gpus);
    case kLinkStatus:
      return print_link_status(gpus, request.link);
    case kLinkErrors:
      return print_link_errors(gpus, request.link);
    case kSetPowerLimit:
      return set_power_limit(gpus, request.value);
    case kSetPersistence:
      return set_persistence_mode(gpus, request.value);
    case kReset:
      return reset_gpus(gpus);
  }
}

void serve(vgpu::NodeState& node, Request request) {
  if (request.action == Action::kHelp || request.action == Action::kFieldHelp)
    return act_on({}, request);
  for (;;) {
    reach_driver(node);
    act_on(open_gpus(node, request.ids, request.action == Action::kReset), request);
    if (!request.interval || std::fflush(stdout) != 0) return;
    std::this_thread::sleep_for(*request.interval);
    request.has_header = false;
  }
}

}  // namespace

int nvidia_smi(vgpu::NodeState& node, const Strings& arguments) try {
  serve(node, Request(arguments));
  return static_cast<int>(Exit::kSuccess);
} catch (const Failure& failure) {
  fmt::print("{}\n", failure.what());
  return static_cast<int>(failure.exit);
}

}  // namespace rankdrill::smi
