#include "runner/platform/node_setup.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "runner/cluster/scheduler/slurm_files.h"
#include "runner/files/folders.h"
#include "runner/node/strays.h"
#include "runner/node/tools.h"
#include "runner/workload/job_environment.h"
#include "sim/kernel_log.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr const char* kFileServer = "/mnt/fileserver/";

void fill_with_old_runs(int free_kib, const NodeFiles& files) {
  constexpr int kRuns = 4;
  const std::size_t each = std::size_t{1024} * (Node::kSmallVolumeKib - free_kib) / kRuns;
  for (int run = 1; run <= kRuns; ++run) {
    write_file(files.file(fmt::format("{}/old-runs/run-{}.tar", node_path::kCheckpoints, run)),
               std::string(each, '\0'));
  }
}

void copy_data(const World& world, const Node& node, const NodeFiles& files) {
  const fs::path data = files.written + node_path::kData;
  write_dataset(data, world.settings, world.layout.world_size(), world.odd_samples);
  if (world.settings.packs_samples()) fs::copy(data, files.file(node_path::kArchive));
  for (const std::string& file : node.absent_data) remove_from_dataset(data, file);
  for (const std::string& file : node.stalled_data) {
    checked(mkfifo(files.file(kFileServer + file).c_str(), 0644), "mkfifo");
    remove_from_dataset(data, file);
    fs::create_symlink(files.seen + kFileServer + file, data / file);
  }
}

// The hardware may have put a tool of its own under one of these names.
void install_tools(const Hardware& hardware, const Node& node, const NodeFiles& files) {
  const std::string programs = files.seen + node_path::kPrograms;
  files.link(node_path::kJobProgram, programs + "/" + hardware.job_program());
  const auto install = [&](const char* name) {
    files.link(fmt::format("{}/{}", node_path::kTools, name), programs + "/node-tool");
  };
  std::ranges::for_each(kNodeTools, install);
  if (hardware.offers().has(Capability::kVirtualGpus))
    std::ranges::for_each(kVirtualGpuTools, install);
  for (const ForeignProcess& foreign : node.foreign_processes)
    files.link(fmt::format("{}/{}", kStrayFolder, foreign.name), programs + "/node-tool");
}

void write_kernel_log(const Platform& platform, const Node& node, const NodeFiles& files) {
  std::string text;
  if (!platform.offers(Capability::kNamespaces)) {
    text = kernel_line("the link is up");
  } else {
    for (std::size_t link = 0; link < node.links.size(); ++link)
      text +=
          kernel_line(fmt::format("eth{}: link is up, MTU {}", link, node.links[link].node_mtu));
  }
  for (const std::string& line : node.kernel_history) text += kernel_line(line);
  write_file(files.file(node_path::kKernelLog), text);
}

}  // namespace

Software::Software(const World& world, const Platform& platform)
    : second_nccl(world.needs_second_nccl() ? std::optional(platform.second_nccl()) : std::nullopt),
      shares(platform.workload->software(world, second_nccl)) {
  if (second_nccl) shares.push_back({second_nccl->library, nccl_path(second_nccl->version)});
}

void populate_node(const Platform& platform, const Software& software, const Installation& at) {
  const auto& [world, node, files, second_nccl] = at;
  const Hardware& hardware = *platform.hardware;
  // A node that sees the host's files gets links. Any other has had these mounted.
  if (!files.seen.empty()) {
    files.link(node_path::kPrograms, libexec_folder());
    for (const HostFile& each : software.shares) {
      if (!each.host.empty() && each.host != each.node) files.link(each.node, each.host);
    }
  }
  for (const char* path : {node_path::kData, node_path::kCheckpoints, node_path::kRecords})
    fs::create_directories(files.written + path);
  hardware.install(world, node, files);
  platform.workload->install(hardware, at);
  write_file(files.file(node_path::kLaunchScript),
             platform.workload->launch_script(hardware, world, node, files.seen), 0755);
  install_tools(hardware, node, files);
  if (world.has_slurm()) install_slurm_tools(files);
  copy_data(world, node, files);
  if (node.free_checkpoint_kib) fill_with_old_runs(*node.free_checkpoint_kib, files);
  write_kernel_log(platform, node, files);
}

std::string foreign_process_command(const ForeignProcess& foreign, const std::string& root) {
  const std::array flags = {
      fmt::format("--port {}", foreign.target),
      fmt::format("--gpu {} --kib {}", foreign.target, foreign.amount),
      fmt::format("--local-rank {} --percent {}", foreign.target, foreign.amount),
      fmt::format("--listen {} --hourly-limit {}", foreign.target, foreign.amount)};
  return fmt::format("{}{}/{} {} >/dev/null 2>&1", root, kStrayFolder, foreign.name,
                     flags.at(foreign.kind));
}

}  // namespace rankdrill
