#include "runner/workload/pytorch/node_install.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runner/launcher/diagnostics.h"
#include "runner/machine/frameworks.h"
#include "runner/node/rank_tools.h"
#include "runner/node/tools.h"
#include "runner/workload/built_in/base_cache.h"
#include "runner/workload/job_environment.h"
#include "runner/workload/pytorch/framework_job.h"
#include "runner/workload/pytorch/patched_job.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

// Where the wheel's RPATH looks for NCCL.
fs::path wheel_nccl_folder(const PyTorch& pytorch) {
  return pytorch.folder.parent_path() / "nvidia/nccl/lib";
}

// All are PyTorch's own, and are as a site would set them but for the short waits.
Environment watchdog_variables(const std::string& root) {
  return {
      // A timeout ends the process without first aborting its communicator. torchrun's default
      // would let the rank run on for a moment, with whatever was in its buffers.
      {"TORCH_NCCL_ASYNC_ERROR_HANDLING", "3"},
      {"TORCH_NCCL_COORD_CHECK_MILSEC", "100"},
      {"TORCH_NCCL_WAIT_TIMEOUT_DUMP_MILSEC", "100"},
      {"TORCH_FR_BUFFER_SIZE", "2000"},
      {"TORCH_FR_DUMP_TEMP_FILE", root + kDumpPrefix},
      {"TORCH_NCCL_DEBUG_INFO_PIPE_FILE", root + "/tmp/nccl_dump_"},
  };
}

// torchfrtrace is pure Python, and uses nothing of the two packages that hold it. They are left
// empty, which saves the seconds that importing PyTorch takes.
constexpr const char* kRunWithoutImportingTorch = R"(
import importlib.util, runpy, sys
del sys.path[0], sys.argv[0]
for name in "torch", "torch.distributed":
    sys.modules[name] = importlib.util.module_from_spec(importlib.util.find_spec(name))
if "-j" in sys.argv and not importlib.util.find_spec("tabulate"):
    sys.exit("The table needs tabulate. Get it with: python -m pip install tabulate")
runpy.run_path(sys.argv[0], run_name="__main__")
)";

// torchrun and torchfrtrace are the stock programs, started in a quicker way.
void install_programs(const PyTorch& pytorch, const NodeFiles& files) {
  const auto path = [](const char* name) {
    return fmt::format("{}/{}", node_path::kCommandTools, name);
  };
  const auto wrap = [&](const char* name, const std::string& starter) {
    write_file(
        files.file(path(name)),
        fmt::format("#!/bin/sh\nexec {} {} {} \"$@\"\n", shell_quoted(pytorch.python.string()),
                    starter, shell_quoted((pytorch.python.parent_path() / name).string())),
        0755);
  };
  wrap("torchrun", files.seen + node_path::kPrograms + "/fork_server/main.py");
  wrap("torchfrtrace", "-c " + shell_quoted(kRunWithoutImportingTorch));
  // These two come before the built-in job's tools of the same names.
  const std::vector<Diagnostic> all = diagnostics({Capability::kPyTorch});
  const auto command_of = [&](const char* name) {
    return expand_command(std::ranges::find(all, name, &Diagnostic::name)->command, {files.seen});
  };
  write_file(files.file(path("stacks")), fmt::format("#!/bin/sh\n{}\n", command_of("stacks")),
             0755);
  write_file(files.file(path("collectives")),
             fmt::format("#!/bin/sh\n{}\n{}\n", command_of("dumps"), command_of("collectives")),
             0755);
  for (const char* name : kPyTorchTools)
    files.link(path(name), files.seen + node_path::kPrograms + "/node-tool");
}

std::string requirements_text(const WorkloadSpec& spec) {
  const PyTorch& pytorch = spec.pytorch.value();
  std::string text = fmt::format("torch=={}\nnccl=={}\n", pytorch.version, spec.nccl.version);
  if (spec.framework.empty()) return text;
  for (const std::string& line : framework_named(spec.framework).requirements(pytorch))
    text += line + "\n";
  return text;
}

std::string script_arguments(const std::string& root) {
  return fmt::format("train.py --data {0}{1} --checkpoints {0}{2}", root, node_path::kData,
                     node_path::kCheckpoints);
}

}  // namespace

std::optional<fs::path> py_spy_of(const PyTorch& pytorch) {
  const auto own = find_program(pytorch.python.parent_path() / "py-spy");
  return own ? own : find_program("py-spy");
}

std::optional<fs::path> nsys_program() {
  const auto found = find_program("nsys");
  return found ? std::optional(fs::canonical(*found)) : std::nullopt;
}

std::vector<HostFile> pytorch_software(const WorkloadSpec& spec, const World& world) {
  const PyTorch& pytorch = spec.pytorch.value();
  std::vector<HostFile> shares = {{spec.nccl.library, nccl_path(spec.nccl.version)},
                                  {{}, wheel_nccl_folder(pytorch)}};
  for (const std::string& folder : pytorch.installation) shares.push_back({folder, folder});
  if (const auto py_spy = py_spy_of(pytorch))
    shares.push_back({*py_spy, fmt::format("{}/py-spy", node_path::kCommandTools)});
  // nsys finds its libraries by its own path, which is one folder below the top of its
  // installation.
  if (const auto profiler = world.master().environment.find(kProfilerVariable);
      profiler != world.master().environment.end() && profiler->second == "nsys") {
    const fs::path installation = nsys_program().value().parent_path().parent_path();
    shares.push_back({installation, installation});
    // The CUDA Toolkit's nsys is a script, which runs one from here.
    if (const fs::path tools = "/opt/nvidia"; fs::exists(tools)) shares.push_back({tools, tools});
  }
  if (fs::exists(bridge_cache())) shares.push_back({bridge_cache(), bridge_cache()});
  if (world.settings.starts_from_base() && spec.framework.empty()) {
    // A longer one would be slow to pretrain. The script extends its positions.
    constexpr int kLongestBase = 128;
    Settings base = world.settings;
    base.sequence_length = std::min(base.sequence_length, kLongestBase);
    base.prompt_tokens = base.truncate_to = 0;
    shares.push_back({cached_base_model(base), node_path::kBaseModel});
  }
  return shares;
}

void install_pytorch_job(const WorkloadSpec& spec, const Installation& at) {
  const PyTorch& pytorch = spec.pytorch.value();
  const NodeFiles& files = at.files;
  JobEnv job_env{.variables = at.node.environment, .most_data_mib = 4096};
  job_env.variables.merge(watchdog_variables(files.seen));
  if (!spec.framework.empty()) job_env.variables.merge(framework_variables());
  job_env.variables.emplace("PROFILER_DIR", files.seen + kProfileFolder);
  link_nccl(spec.nccl, at);
  // A node that has its own root has its own copy of the wheel's folder. On any other, only a
  // preloaded NCCL comes before the wheel's.
  if (files.seen.empty()) {
    files.link(wheel_nccl_folder(pytorch) / "libnccl.so.2", node_path::kNccl);
  } else if (spec.preloads_nccl || at.node.nccl != Node::kTheJobs) {
    job_env.lines =
        fmt::format("export LD_PRELOAD=\"$LD_PRELOAD:{}{}\"\n", files.seen, node_path::kNccl);
  }
  job_env.lines += "ulimit -Sc 0\n";  // Or every abort would leave a core of all of PyTorch.
  write_job_env(at, job_env);
  install_programs(pytorch, files);

  for (const char* folder : {"/tmp", kFlightRecorderFolder})
    fs::create_directories(files.written + folder);
  write_file(files.file("/workspace/requirements.txt"), requirements_text(spec));
  if (!spec.framework.empty()) return install_framework_job(spec, at);
  for (const auto& [name, text] : patched_job(at.world.patches))
    write_file(files.file("/workspace/" + name), text);
  write_file(files.file(node_path::kConfig), at.world.settings_on(at.node).to_text());
}

std::string torchrun_script(const WorkloadSpec& spec, const World& world, const Node& node,
                            const std::string& root) {
  return fmt::format(
      "#!/bin/sh\n"
      "# Starts this node's ranks.\n"
      ". {}\n"
      "cd {}/workspace\n"
      "exec torchrun --nnodes \"$((WORLD_SIZE / LOCAL_WORLD_SIZE))\" --nproc-per-node "
      "\"$LOCAL_WORLD_SIZE\" \\\n"
      "  --node-rank \"$NODE_RANK\" --master-addr \"$MASTER_ADDR\" --master-port \"$MASTER_PORT\" "
      "--rdzv-conf timeout={} \\\n"
      "  {} --config job.conf{}\n",
      root + node_path::kEnvironment, root, (world.settings.init_timeout_ms + 999) / 1000,
      spec.framework.empty() ? script_arguments(root) : "finetune.py",
      node.ignores_local_rank ? " --gpu 0" : "");
}

void leave_pytorch_checkpoints(const Cluster& cluster, const EarlierRun& run) {
  const World& world = cluster.world();
  const std::string& root = cluster.host(world.master()).root;
  // A checkpoint is a zip file, and PyTorch checks no CRC. Its pickle comes first.
  const std::array damage = {"truncate -s 8K ",
                             "dd if=/dev/zero bs=1k seek=1 count=1 conv=notrunc of=", "rm "};
  cluster.set_up(
      world.master(),
      fmt::format("set -e; cd {0}/workspace\n"
                  "printf 'steps = {1}\\ncheckpoint_every = {2}\\ninit_timeout_ms = "
                  "60000\\ncollective_timeout_ms = 60000\\n' | cat job.conf - >earlier.conf\n"
                  "LOCAL_WORLD_SIZE=1 torchrun --master-addr localhost --master-port {3} {4} "
                  "--config earlier.conf\n"
                  "rm earlier.conf; cd {5}; {6}step-{1:06}.ckpt; touch -d '1 hour ago' *.ckpt",
                  root, run.steps, run.steps / 2,
                  cluster.address_map().real(std::to_string(kEarlierRunPort)),
                  script_arguments(root), root + node_path::kCheckpoints, damage.at(run.newest)));
}

}  // namespace rankdrill
