#include "runner/platform/deployment.h"

#include "runner/launcher/launcher.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "base/errors.h"
#include "runner/cluster/scheduler/own_slurm.h"
#include "runner/cluster/scheduler/slurm_files.h"
#include "runner/cluster/scheduler/slurm_paths.h"
#include "runner/hardware/virtual_fabric.h"
#include "runner/hardware/virtual_gpus.h"
#include "runner/node/rank_tools.h"
#include "runner/workload/job_environment.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

// An earlier run's files are dated before this one, and the job's own after it.
constexpr const char* kBuiltMark = "/run/built";

NodeRequest request_nodes(const World& world, const Platform& platform, NodeRequest request) {
  platform.check_memory(world);
  if (world.has_fabric()) lift_limit_on_locked_memory();
  platform.hardware->add_to(request);
  return request;
}

}  // namespace

Deployment::Deployment(const World& world, const Platform& platform, const fs::path& hidden_folder)
    : Deployment(world, platform, hidden_folder, Software(world, platform)) {}

Deployment::Deployment(const World& nominal, const Platform& platform,
                       const fs::path& hidden_folder, const Software& software)
    : Cluster(nominal, *platform.cluster,
              request_nodes(nominal, platform, {software.shares, hidden_folder})),
      platform_(platform) {
  // A GPU that has been taken since it was chosen must not be filled.
  platform_.hardware = as_it_is_now(*platform.hardware);
  mask(given_by_the_user());
  set_descriptors(platform_.workload->descriptors(*platform_.hardware, *this));
  set_shell_environments();

  nodes().populate([&](int index, const std::string& under) {
    if (index == std::ssize(world().nodes)) return populate_login_node({under});
    const Node& node = world().nodes[index];
    populate_node(platform_, software,
                  {world(), node, {under, host(node).root}, software.second_nccl});
    create_file(under + kBuiltMark);
  });
  // Files reach a remote node in any order, and has_edited_code() needs this one to be the last.
  if (platform_.offers(Capability::kPyTorch) && !platform_.offers(Capability::kLocalNodes))
    execute_everywhere([&](const Node& node) { return "touch " + host(node).root + kBuiltMark; });
  for (const Node& node : world().nodes) {
    for (const ForeignProcess& foreign : node.foreign_processes)
      set_up(node, foreign_process_command(foreign, host(node).root));
    for (const std::string& command : nodes().setup_commands(node)) set_up(node, command);
  }
  platform_.workload->prepare(*platform_.hardware, *this);
  if (world().has_slurm()) start_slurm(*this);
}

std::unique_ptr<Job> Deployment::start_job(const RunPaths& paths, const OnProgress& on_progress) {
  return std::make_unique<Launcher>(*this, platform_.offers(world()), launch(), paths, on_progress);
}

void Deployment::set_shell_environments() {
  std::vector<Environment> environments;
  environments.reserve(world().nodes.size() + 1);
  for (const Node& node : world().nodes) environments.push_back(shell_environment(node));
  if (world().has_slurm()) {
    const std::string path = environments.front().at("PATH");
    environments.push_back({{"HOME", kSharedFolder}, {"PATH", path}, {"USER", "root"}});
  }
  set_environments(std::move(environments));
}

Environment Deployment::shell_environment(const Node& node) const {
  const std::string& root = host(node).root;
  const Hardware& hardware = *platform_.hardware;
  Environment environment = {
      {"HOME", root + "/workspace"},
      {"PATH", fmt::format("{}{}:/usr/sbin:/usr/bin:/sbin:/bin", root, node_path::kTools)}};
  environment.merge(placement_variables(world(), node));
  nodes().add_tool_variables(node.index, environment);
  add_nccl_variables(hardware, *this, node, environment);
  hardware.add_variables(*this, node, environment);
  platform_.workload->add_variables(hardware, *this, node, environment);
  return environment;
}

void Deployment::populate_login_node(const NodeFiles& files) const {
  install_slurm_on_login_node(world(), files);
  write_file(files.file(slurm_path::kJobScript),
             batch_script(world(), platform_.workload->processes_per_node(world())));
}

// A self-contained job gets none of these, but Slurm's record of the job can hold some.
std::vector<NamedValue> Deployment::given_by_the_user() const {
  std::vector<NamedValue> given = arguments_of(platform_.workload->spec().command.words);
  if (platform_.offers(Capability::kSelfContained) && !platform_.offers(Capability::kSlurm))
    return given;
  std::set<Environment::value_type> variables;
  for (const Node& node : world().nodes) {
    const Environment environment = nodes().user_environment(node.index);
    variables.insert(environment.begin(), environment.end());
  }
  for (const auto& [name, value] : variables) given.push_back({name + "=", name, value});
  return given;
}

void Deployment::reset_for_rerun() {
  execute_everywhere([&](const Node& node) {
    return fmt::format(
        "end-job; rm -f {0}{1}/* {0}{1}/.hub {0}{4}* {0}{5}/* {0}{6}/*; "
        "find {0}{2} -name 'step-*.ckpt*' -newer {0}{3} -delete",
        host(node).root, node_path::kRecords, node_path::kCheckpoints, kBuiltMark, kDumpPrefix,
        kFlightRecorderFolder, kProfileFolder);
  });
  if (world().has_slurm()) move_to_idle_nodes();
  if (!platform_.offers(Capability::kSelfContained)) mask_edited_variables();
  if (platform_.offers(Capability::kSettings)) read_edited_settings();
}

// As Slurm itself would, it takes the first that are idle.
void Deployment::move_to_idle_nodes() {
  empty_the_queue(*this);
  std::vector<int> idle = idle_nodes(*this);
  if (std::ssize(idle) < world().layout.nodes) {
    throw BadInput(fmt::format("the job needs {}, and Slurm has {} in service; 'sinfo -R' says why",
                               counted(world().layout.nodes, "node"), idle.size()));
  }
  idle.resize(world().layout.nodes);
  allocate(std::move(idle));
  pace_by_the_jobs_nodes(*this);
  set_shell_environments();
}

bool Deployment::has_edited_code() const {
  bool is_edited = false;
  execute_everywhere(
      [&](const Node& node) {
        return fmt::format(
            R"(find {0}/workspace -cnewer {0}{1} \( -name '*.py' -o -path {0}{2} \))",
            host(node).root, kBuiltMark, node_path::kLaunchScript);
      },
      [&](const Node& /*node*/, const std::string& files) { is_edited |= !files.empty(); });
  return is_edited;
}

// A learner may have put a secret in job.env.
void Deployment::mask_edited_variables() {
  std::vector<NamedValue> given = given_by_the_user();
  execute_everywhere([](const Node& /*node*/) { return "env -0"; },
                     [&](const Node& /*node*/, const std::string& listing) {
                       for (const std::string& entry : split_at(listing, '\0')) {
                         const std::string name = entry.substr(0, entry.find('='));
                         if (name != entry)
                           given.push_back({name + "=", name, entry.substr(name.size() + 1)});
                       }
                     });
  mask(given);
}

void Deployment::read_edited_settings() {
  const Node& master = world().master();
  try {
    set_settings(
        Settings::from_text(execute(master, "cat " + host(master).root + node_path::kConfig).text));
  } catch (const BadInput&) {
    // The script passes over a name that it does not know. Any other job says what is wrong itself.
    if (platform_.offers(Capability::kPyTorch) && platform_.workload->spec().framework.empty())
      throw;
  }
}

}  // namespace rankdrill
