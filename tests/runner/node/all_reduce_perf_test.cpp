// What all_reduce_perf shows on live nodes, for each thing that can be wrong with one of them.
#include <fmt/format.h>

#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "tests/sim/hardware/fabric/with_fabric.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::DoubleNear;
using testing::Gt;
using testing::Le;
using testing::Not;

Platform with_nccl() {
  return {make_workload({.nccl = {.library = wheel("2.28"), .version = "2.28.9"}})};
}

// Runs a line on each of some nodes at once. Gives what each printed, and then "exit N".
std::map<int, std::string> run_together(const Cluster& cluster,
                                        const std::map<int, std::string>& lines) {
  std::map<int, std::string> outputs;
  cluster.execute_everywhere(
      [&](const Node& node) {
        if (!lines.contains(node.index)) return std::string("true");
        return fmt::format("export NCCL_DEBUG=WARN; {}; echo exit $?", lines.at(node.index));
      },
      [&](const Node& node, const std::string& output) { outputs[node.index] = output; });
  return outputs;
}

std::string perf_on(const Cluster& cluster, int node, const std::string& line) {
  return run_together(cluster, {{node, line}})[node];
}

std::string pair_line(int first, int second, const std::string& flags) {
  return fmt::format("HOSTS=node{},node{} all_reduce_perf {}", first, second, flags);
}

std::string perf_between(const Cluster& cluster, int first, int second, const std::string& flags) {
  const std::string line = pair_line(first, second, flags);
  return run_together(cluster, {{first, line}, {second, line}})[first];
}

double bus_bandwidth_in(const std::string& output) {
  EXPECT_THAT(output, AllOf(HasSubstr("Out of bounds values : 0 OK"), HasSubstr("exit 0")));
  return to_real(field_in(output, R"(Avg bus bandwidth +: (\S+))")).value_or(-1);
}

struct SlowNode {
  std::string name;
  Fabric fabric;
  std::function<void(Node&)> spoil;
  double least_gb_per_s, most_gb_per_s;
  int adapters = 1;
};

void PrintTo(const SlowNode& fault, std::ostream* out) { *out << fault.name; }

std::vector<SlowNode> slow_nodes() {
  using enum vgpu::Fabric;
  return {
      {"OneLane", kInfiniBand, [](Node& node) { node.adapters[0].lanes = 1; }, 6.2, 6.25},
      {"OneOfTwoCablesOut", kInfiniBand, [](Node& node) { node.adapters[0].has_signal = false; },
       12.4, 12.5, 2},
      {"NarrowPcie", kRoce, [](Node& node) { node.gpus[0].pcie.lanes = 2; }, 3.95, 4},
      {"NoGpuDirect", kInfiniBand, [](Node& node) { node.driver.has_peer_memory = false; }, 4.45,
       4.5},
      {"Flapping", kInfiniBand,
       [](Node& node) { node.adapters[0] = {.flap_after_kib = 1100, .flap_ms = 50}; }, 5, 15},
      {"Shaped", kEthernet, [](Node& node) { node.first_link().rate_mbit = 400; }, 0.049, 0.05},
      {"Lossy", kEthernet, [](Node& node) { node.first_link().loss_percent = 2; }, 0, 0.1},
  };
}

class SlowPair : public testing::TestWithParam<SlowNode> {};

TEST_P(SlowPair, IsTheOneWithTheBadNodeWhileAnotherIsTestedAtTheSameTime) {
  const SlowNode& fault = GetParam();
  World world = world_with(fault.fabric, {4, 1}, fault.adapters);
  fault.spoil(world.nodes.at(3));
  const Deployment cluster(world, with_nccl());
  const std::string good = pair_line(0, 2, "-b 1G -e 1G");
  const std::string bad = pair_line(1, 3, "-b 1G -e 1G");
  auto outputs = run_together(cluster, {{0, good}, {2, good}, {1, bad}, {3, bad}});
  EXPECT_THAT(bus_bandwidth_in(outputs[0]), DoubleNear(world.has_fabric() ? 25 : 2, 0.02));
  EXPECT_THAT(bus_bandwidth_in(outputs[1]),
              AllOf(Gt(fault.least_gb_per_s), Le(fault.most_gb_per_s)));
  EXPECT_EQ(outputs[2], "exit 0\n");
}

INSTANTIATE_TEST_SUITE_P(AllReducePerf, SlowPair, testing::ValuesIn(slow_nodes()),
                         testing::PrintToStringParamName());

TEST(AllReducePerf, CongestionSlowsOnlyPairsAcrossTheUplinkAndSocketsDoNotSlowTheJob) {
  World world = world_with(Fabric::kInfiniBand, {3, 1});
  world.fabric.spare_uplink_gbps = 32;
  const Deployment cluster(world, with_nccl());
  EXPECT_THAT(bus_bandwidth_in(perf_between(cluster, 0, 1, "-b 1G -e 1G -n 2")),
              DoubleNear(25, 0.02));
  EXPECT_THAT(bus_bandwidth_in(perf_between(cluster, 1, 2, "-b 1G -e 1G -n 2")),
              DoubleNear(4, 0.02));

  const std::string line = "NCCL_IB_DISABLE=1 " + pair_line(0, 1, "-b 1G -e 1G -n 2");
  EXPECT_THAT(bus_bandwidth_in(run_together(cluster, {{0, line}, {1, line}})[0]),
              DoubleNear(2, 0.02));
  vgpu::NodeState seen;
  output_on(cluster, 0, "cat /dev/virtual-gpus").copy(reinterpret_cast<char*>(&seen), sizeof seen);
  EXPECT_GT(seen.gpus[0].collectives, 0);
  EXPECT_EQ(seen.gpus[0].network_path, vgpu::NetworkPath::kNone);
}

TEST(AllReducePerf, TheUsualSweepRunsUnderSrunsVariablesBesideAFullGpu) {
  World world = world_with(Fabric::kInfiniBand, {2, 2});
  world.nodes[1].foreign_processes = {{"holder", ForeignProcess::kGpuHolder, 0, 8192}};
  const Deployment cluster(world, with_nccl());
  const auto tasks = [](int first) {
    return fmt::format(
        "export SLURM_NTASKS=4 SLURM_STEP_NODELIST='node[0-1]' SLURM_JOB_ID=7 SLURM_STEP_ID=0; "
        "task() {{ SLURM_LOCALID=$1 SLURM_PROCID=$(({} + $1)) all_reduce_perf -b 8 -e 8G -f 2; }}; "
        "task 1 & task 0",
        first);
  };
  const std::string output = run_together(cluster, {{0, tasks(0)}, {1, tasks(2)}})[0];
  EXPECT_THAT(output, ContainsRegex("Rank  3 Group  0 Pid +[0-9]+ on      node1 device  1"));
  EXPECT_THAT(output, HasSubstr("           8             2     float     sum      -1    30.00    "
                                "0.00    0.00       0    30.00    0.00    0.00       0\n"));
  EXPECT_THAT(output, HasSubstr("  8589934592    2147483648     float     sum      -1   515426   "
                                "16.67   25.00       0"));
  EXPECT_GT(bus_bandwidth_in(output), 5);
}

TEST(AllReducePerf, ChecksEveryTypeAndOperationOnOneNode) {
  const Deployment cluster(world_with(Fabric::kInfiniBand, {1, 3}), with_nccl());
  const std::string output =
      perf_on(cluster, 0, "all_reduce_perf -g 3 -b 4K -e 4K -n 1 -d all -o all");
  EXPECT_THAT(output, ContainsRegex("2048 +bfloat16 +avg "));
  EXPECT_GT(bus_bandwidth_in(output), 0);

  const std::string large = "all_reduce_perf --ngpus 2 --minbytes 64G --maxbytes 64G --iters 1";
  const std::string nvlink = perf_on(cluster, 0, large);
  EXPECT_THAT(nvlink, HasSubstr("Reducing maxBytes to 26843545600"));
  EXPECT_THAT(bus_bandwidth_in(nvlink), DoubleNear(200, 0.1));
  EXPECT_THAT(bus_bandwidth_in(perf_on(cluster, 0, "NCCL_P2P_DISABLE=1 " + large)),
              DoubleNear(10, 0.1));
}

TEST(AllReducePerf, CountsWrongResults) {
  const Deployment cluster(world_with(Fabric::kEthernet), with_nccl());
  const std::string line = pair_line(0, 1, "-b 4K -e 4K -n 1");
  EXPECT_THAT(run_together(cluster, {{0, line}, {1, line + " -o max"}})[0],
              AllOf(HasSubstr("Out of bounds values : 2 FAILED"), HasSubstr("exit 7")));
}

TEST(AllReducePerf, AFailureOnOneNodeEndsTheTestOnAll) {
  World world = world_with(Fabric::kInfiniBand, {5, 1});
  world.nodes[1].adapters[0] = {.flap_after_kib = 256, .flap_ms = 60'000};
  world.nodes[2].driver.fabric_manager = vgpu::DriverState::kStopped;
  world.nodes[3].gpus[0] = {.flaw = vgpu::Flaw::kFirmwareHang, .healthy_collectives = 3};
  const Deployment cluster(world, with_nccl());
  EXPECT_THAT(perf_between(cluster, 0, 1, ""),
              AllOf(HasSubstr("Test NCCL failure ncclAllReduce 'remote process exited or there was "
                              "a network error"),
                    Not(HasSubstr("exit 0"))));
  EXPECT_THAT(perf_between(cluster, 0, 2, ""),
              HasSubstr("because of node2: Test CUDA failure cudaGetDeviceCount 'system not yet"));
  EXPECT_THAT(perf_between(cluster, 0, 3, "-T 1"), HasSubstr("Test timeout (1s)"));
  const std::string endless = pair_line(0, 4, "-n 1000000");
  const std::string killed = "NCCL_DEBUG=INFO " + endless +
                             " >log & until grep -q 'Init COMPLETE' log; "
                             "do sleep 0.02; done; kill -9 $!";
  EXPECT_THAT(run_together(cluster, {{0, endless}, {4, "cd; : >log; " + killed}})[0],
              HasSubstr("stopping because of node4: its process has ended"));
  EXPECT_THAT(perf_on(cluster, 4, pair_line(0, 4, "-T 1")),
              AllOf(HasSubstr("the wait for node0"), HasSubstr("exit 4")));
}

TEST(AllReducePerf, RefusesBadInput) {
  const Deployment cluster(world_with(Fabric::kEthernet, {1, 1}), with_nccl());
  for (const auto& [line, message] : std::map<std::string, std::string>{
           {"all_reduce_perf -G 1", "invalid option -- 'G'"},
           {"all_reduce_perf 8", "'8' is not a flag"},
           {"all_reduce_perf -b 8Q", "--minbytes must be a size"},
           {"all_reduce_perf -b 1G", "invalid sizes for 'minbytes' and 'maxbytes'"},
           {"all_reduce_perf -b 0 -f 2", "would never grow"},
           {"all_reduce_perf -d flaot", "did you mean 'float'"},
           {"all_reduce_perf -g 2", "2 requested but only 1 were found"},
           {"HOSTS='node[1,03-04]' all_reduce_perf", "this is node0, which is not in HOSTS"},
           {"HOSTS='node[0-1],node1' all_reduce_perf", "must name each node once"},
           {"HOSTS='node[0-' all_reduce_perf", "lacks a ']'"}}) {
    EXPECT_THAT(perf_on(cluster, 0, line), AllOf(HasSubstr(message), Not(HasSubstr("exit 0"))));
  }
}

}  // namespace
}  // namespace rankdrill
