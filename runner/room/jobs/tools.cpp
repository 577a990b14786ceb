#include "runner/room/jobs/tools.h"

#include <fmt/format.h>

#include "base/spelling.h"
#include "runner/launcher/diagnostics.h"
#include "runner/room/rules/checked_text.h"
#include "sim/hardware/fabric/fabric.h"

namespace rankdrill::room {
namespace {

// Few enough messages that the slowest link carries them within a command's time limit.
constexpr const char* kBandwidthFlags = "--report_gbits -F -n 750";

int server_port(int number) {
  constexpr int kPerftestsOwn = 18'515;
  return kPerftestsOwn + number % 100;
}

constexpr std::string_view kAllReduce = "all_reduce_perf";

// The same line runs on both nodes.
std::string all_reduce_script(const ToolCall& call, const World& world, int number) {
  const std::string& peer = call.peer(world).name;
  const std::string others = peer == call.node ? ""
                                               : fmt::format("HOSTS={},{} TEST_PORT={} ", call.node,
                                                             peer, server_port(number));
  return fmt::format("NCCL_DEBUG=WARN {}{} -b 1G -e 1G -g {}", others, kAllReduce,
                     world.layout.gpus_per_node);
}

void add_node_tests(Capabilities offers, std::vector<Tool>& tools) {
  if (!offers.has(Capability::kVirtualGpus)) return;
  tools.push_back({.name = std::string(kAllReduce),
                   .shows = "all-reduce bandwidth with another node, in modelled time",
                   .command = std::string(kAllReduce),
                   .takes_target = true,
                   .needs_server = true});
  tools.push_back({"dcgmi-short", "a quick health check of each GPU", "dcgmi diag -r 1"});
  tools.push_back(
      {"dcgmi-long", "a health check that puts each GPU under load", "dcgmi diag -r 3"});
}

void add_fabric_tools(Capabilities offers, std::vector<Tool>& tools) {
  if (!offers.has(Capability::kFabric)) return;
  tools.push_back({"ibv_devices", "the adapters that verbs finds", "ibv_devices"});
  if (!offers.has(Capability::kNamespaces)) return;
  tools.push_back({"ibstatus", "each port's state, width and speed", "ibstatus"});
  for (const auto& [name, way] : {std::pair{"ib_write_bw", "to"}, {"ib_read_bw", "from"}}) {
    tools.push_back(
        {.name = name,
         .shows = fmt::format("RDMA bandwidth {} another node, at 1/{} of a real link's", way,
                              vgpu::kLinkScale),
         .command = fmt::format("{} {} -p {{port}} {{peer}}", name, kBandwidthFlags),
         .takes_target = true,
         .needs_server = true});
  }
}

}  // namespace

std::vector<Tool> tools_on(const Platform& platform, const World& world) {
  std::vector<Tool> tools = {{"dmesg", "the kernel log (written by the drill)", "dmesg", "kernel"}};
  for (const Diagnostic& each : diagnostics(platform.offers(world))) {
    tools.push_back({.name = std::string(each.name),
                     .shows = std::string(each.shows),
                     .command = std::string(each.command),
                     .saved = std::string(each.name),
                     .takes_target = each.command.find("{peer}") != std::string_view::npos,
                     .needs_communicator = each.is(Diagnostic::kNeedsCommunicator)});
  }
  add_fabric_tools(platform.offers(world), tools);
  add_node_tests(platform.offers(world), tools);
  // Elsewhere a node's address is also its host's, whose other ports are not the drill's.
  if (platform.offers(Capability::kNamespaces)) {
    tools.push_back({.name = "dial",
                     .shows = "a call to a port of another node",
                     .command = "nc -vnzw 1 {peer} {port}",
                     .takes_target = true,
                     .takes_port = true});
  }
  tools.push_back({.name = "settings", .shows = "the job's settings", .saved = "settings"});
  return tools;
}

Tool ToolCall::check(const Platform& platform, const World& world) const {
  const std::vector<Tool> tools = tools_on(platform, world);
  const Tool& called = find_named("command", tool, tools, &Tool::name);
  if (called.command.empty()) throw BadInput(fmt::format("'{}' has only saved output", tool));
  find_named("node", node, world.nodes, &Node::name);
  if (target) find_named("node", *target, world.nodes, &Node::name);
  if (target && !called.takes_target) throw BadInput(fmt::format("'{}' takes no target", tool));
  if (port.has_value() != called.takes_port)
    throw BadInput(fmt::format("'{}' takes {} port", tool, called.takes_port ? "a" : "no"));
  if (port && (*port < 1 || *port > UINT16_MAX)) throw BadInput("a port is from 1 to 65535");
  return called;
}

std::string ToolCall::text() const {
  return fmt::format("{} {}{}{}", tool, node, target ? " " + *target : "",
                     port ? fmt::format(" {}", *port) : "");
}

const Node& ToolCall::peer(const World& world) const {
  if (target) return find_named("node", *target, world.nodes, &Node::name);
  return world.next_node(find_named("node", node, world.nodes, &Node::name));
}

std::string ToolCall::script(const RunResult& result, int number) const {
  const World& world = result.world;
  const Tool called = check(result.platform, world);
  if (tool == kAllReduce) return all_reduce_script(*this, world, number);
  const Node& caller = find_named("node", node, world.nodes, &Node::name);
  return expand_command(called.command, {result.evidence.address_map().hosts.at(caller.index).root,
                                         peer(world).address, port.value_or(server_port(number))});
}

std::string ToolCall::server_script(const World& world, int number) const {
  if (tool == kAllReduce) {
    if (peer(world).name == node) return "true";
    return fmt::format("timeout 8 env {} >/dev/null 2>&1 &",
                       all_reduce_script(*this, world, number));
  }
  return fmt::format(
      "timeout 8 {0} {1} -p {2} >/dev/null 2>&1 & "
      "while kill -0 $! && ! ss -Hltn sport = :{2} | grep -q .; do sleep 0.02; done",
      tool, kBandwidthFlags, server_port(number));
}

// None of them names an address, a port or a path.
std::vector<RerunSetting> rerun_settings_of(const Plan& plan) {
  if (plan.recorded) return {};
  std::vector<RerunSetting> offered = {{"micro_batch"},
                                       {"grad_accumulation"},
                                       {"sequence_length"},
                                       {"precision", "", {"fp32", "fp16", "bf16"}},
                                       {"activation_checkpointing", "", {"false", "true"}},
                                       {"lora_rank"},
                                       {"learning_rate"},
                                       {"parallelism", "", {"data", "tensor"}}};
  for (RerunSetting& each : offered) each.value = plan.world.settings.get(each.name);
  if (plan.world.job_offers(Capability::kPyTorch)) {
    offered.back().choices = {"data", "fsdp", "tensor", "pipeline"};
    offered.insert(offered.begin(), {{"TORCH_DISTRIBUTED_DEBUG", "", {"", "DETAIL"}},
                                     {"CUDA_LAUNCH_BLOCKING", "", {"", "1"}}});
  }
  if (plan.world.nccl_is_quiet) offered.insert(offered.begin(), {"NCCL_DEBUG", "", {"", "INFO"}});
  return offered;
}

void check_rerun_settings(const Plan& plan, const SettingValues& settings) {
  if (settings.empty()) throw BadInput("change at least one setting");
  const std::vector<RerunSetting> offered = rerun_settings_of(plan);
  for (const auto& [name, value] : settings) {
    const RerunSetting& setting =
        find_named("setting", checked_text("a setting", name, 40), offered, &RerunSetting::name);
    if (checked_text(name, value, 20) != value) throw BadInput(name + " has spaces around it");
    if (!setting.choices.empty()) choose(name, value, setting.choices);
  }
  changed_world(plan, changes_of(plan, {.settings = settings}));
}

std::string settings_text(const SettingValues& settings) {
  std::string text;
  for (const auto& [name, value] : settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

Changes changes_of(const Plan& plan, const RoomRun& run) {
  Changes changes;
  if (!run.fix.empty()) changes.fix = &find_named("fix", run.fix, plan.fixes, &Fix::id);
  for (const auto& [name, value] : run.settings) changes.settings.push_back({name, value});
  return changes;
}

}  // namespace rankdrill::room
