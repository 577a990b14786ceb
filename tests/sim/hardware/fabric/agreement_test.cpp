// Whatever state a fault leaves a port in, Debian's tools and /sys all say the same of it.
#include <fmt/format.h>

#include <array>

#include "base/random.h"
#include "sim/hardware/fabric/port_readings.h"
#include "tests/sim/hardware/fabric/with_fabric.h"

namespace rankdrill {
namespace {

vgpu::AdapterCondition any_condition(Random& random) {
  const auto rarely = [&] { return random.between(0, 4) == 0; };
  return {.has_signal = !rarely(),
          .is_enabled = !rarely(),
          .is_configured = !rarely(),
          .has_failed = false,
          .has_damaged_cable = rarely(),
          .lanes = 1 << random.between(0, 2),
          .speed = static_cast<vgpu::LaneSpeed>(random.between(0, 4))};
}

// In the words of ibstat, /sys and ibv_devinfo.
struct Expected {
  std::string ibstat, sysfs, verbs;
};

Expected expected_state(const vgpu::AdapterCondition& port, const FabricPlan& fabric) {
  if (!port.has_signal || !port.is_enabled) return {"Down", "DOWN", "PORT_DOWN"};
  const bool waits = !port.is_configured && !fabric.has_subnet_manager;
  return waits && fabric.kind == Fabric::kInfiniBand ? Expected{"Initializing", "INIT", "PORT_INIT"}
                                                     : Expected{"Active", "ACTIVE", "PORT_ACTIVE"};
}

void expect_agreement(const Cluster& cluster, int node, int adapter, const Expected& state) {
  const std::string all = output_on(
      cluster, node,
      fmt::format(
          "ibstat {0}; ibstatus {0}; ibv_devinfo -v -d {0}; smpquery -C {0} -P 1 -D portinfo 0",
          vgpu::Port{.index = adapter}.name()));
  SCOPED_TRACE(all);
  EXPECT_EQ(field_in(all, R"(\tState: (\w+))"), state.ibstat);
  EXPECT_EQ(field_in(all, R"(\tstate:\s+\d: (\w+))"), state.sysfs);
  EXPECT_EQ(field_in(all, R"(\tstate:\s+(PORT_\w+))"), state.verbs);
  EXPECT_EQ(field_in(all, R"(Physical state: (\w+))"), field_in(all, R"(phys state:\s+\d: (\w+))"));

  const std::string lanes = field_in(all, R"(active_width:\s+(\d+)X)");
  const double lane_gbps = std::stod(field_in(all, R"(active_speed:\s+([\d.]+) Gbps)"));
  EXPECT_EQ(std::stod(field_in(all, R"(Rate: ([\d.]+))")), std::stoi(lanes) * lane_gbps);
  EXPECT_EQ(field_in(all, R"(rate:\s+[\d.]+ Gb/sec \((\d+)X)"), lanes);
  EXPECT_EQ(field_in(all, R"(Base lid: (\d+))"), field_in(all, R"(port_lid:\s+(\d+))"));
  if (cluster.world().fabric.kind != Fabric::kInfiniBand) return;
  EXPECT_THAT(state.ibstat, testing::StartsWith(field_in(all, R"(LinkState:\.+(\w{4}))")));
  EXPECT_EQ(field_in(all, R"(LinkWidthActive:\.+(\d+)X)"), lanes);
  EXPECT_EQ(field_in(all, R"(\nLid:\.+(\d+))"), field_in(all, R"(Base lid: (\d+))"));
}

TEST(FabricTools, AgreeOnAnyStateOfAPort) {
  constexpr int kAdapters = 4;
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed, "ports");
    World world =
        world_with(seed % 3 == 2 ? Fabric::kRoce : Fabric::kInfiniBand, {2, 1}, kAdapters);
    world.fabric.has_subnet_manager = seed % 2 == 0;
    for (Node& node : world.nodes) {
      for (int index = 0; index < kAdapters; ++index) node.adapters[index] = any_condition(random);
    }
    const Deployment cluster(world, {});
    for (const Node& node : world.nodes) {
      for (const auto& [index, port] : node.adapters)
        expect_agreement(cluster, node.index, index, expected_state(port, world.fabric));
    }
  }
}

TEST(FabricTools, AgreeAfterEachChangeToALiveNode) {
  World world = world_with(Fabric::kInfiniBand);
  world.nodes[1].adapters[0].lanes = 1;
  world.nodes[1].outage = {Outage::kPortDies, 1};
  Deployment cluster(world, {});
  const auto set_port = [&](const std::string& how) {
    output_on(cluster, 1, "ibportstate -C mlx5_0 -P 1 -D 0 1 " + how);
  };
  const Expected up = expected_state({}, world.fabric);
  const Expected down = expected_state({.has_signal = false}, world.fabric);

  set_port("disable");
  expect_agreement(cluster, 1, 0, down);
  EXPECT_THAT(output_on(cluster, 0, "iblinkinfo"), Not(HasSubstr("node1")));
  set_port("enable");
  expect_agreement(cluster, 1, 0, up);
  EXPECT_THAT(output_on(cluster, 1, "ibstat"), HasSubstr("Rate: 200"));
  EXPECT_THAT(output_on(cluster, 0, "iblinkinfo"), HasSubstr("node1 mlx5_0"));

  cluster.cause_outages(1);
  set_port("reset");
  expect_agreement(cluster, 1, 0, down);
  EXPECT_THAT(
      output_on(cluster, 1, "perfquery; cat /sys/class/infiniband/*/ports/1/counters/link_downed"),
      AllOf(ContainsRegex("LinkDownedCounter:\\.+2\n"), testing::EndsWith("\n2\n")));
  EXPECT_EQ(output_on(cluster, 1, "dmesg | grep -c 'mlx5_0: Port: 1 Link DOWN'"), "2\n");
}

TEST(FabricTools, NoneFindsAnAdapterThatHasFailed) {
  World world = world_with(Fabric::kInfiniBand, {2, 1}, 2);
  world.nodes[0].outage = {Outage::kAdapterFails, 1};
  Deployment cluster(world, {});
  cluster.cause_outages(1);
  EXPECT_THAT(output_on(cluster, 0, "ibstat -l; ibv_devices; ibstatus; ls /sys/class/infiniband"),
              AllOf(HasSubstr("mlx5_1"), Not(HasSubstr("mlx5_0"))));
  EXPECT_THAT(output_on(cluster, 0, "dmesg"), HasSubstr("Fatal error 1 detected"));
}

TEST(FabricTools, CountTheSameTrafficAtEveryPortOnItsWay) {
  constexpr int kWords = 20 * 65'536 / 4;
  World world = world_with(Fabric::kInfiniBand);
  world.nodes[1].adapters[0] = {.has_damaged_cable = true, .lanes = 2};
  const Deployment cluster(world, {});
  EXPECT_THAT(between_nodes(cluster, "ib_write_bw -F -n 20"), HasSubstr("BW average"));

  const auto counter = [&](int node, const std::string& port, const std::string& name) {
    return field_in(output_on(cluster, node, "perfquery " + port), name + R"(:\.+(\d+))");
  };
  // The sender, both ends of each uplink, and the receiver.
  for (const char* port : {"", "-x", "3 2", "2 2", "4 1"})
    EXPECT_EQ(counter(0, port, "PortXmitData"), std::to_string(kWords)) << port;
  EXPECT_EQ(counter(1, "", "PortRcvData"), std::to_string(kWords));
  EXPECT_EQ(
      output_on(cluster, 1, "cat /sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_data"),
      fmt::format("{}\n", kWords));
  EXPECT_EQ(counter(1, "", "SymbolErrorCounter"), "5");
  EXPECT_EQ(counter(0, "", "SymbolErrorCounter"), "0");
  EXPECT_NE(counter(0, "", "PortXmitWait"), "0");

  output_on(cluster, 1, "perfquery -R");
  EXPECT_EQ(counter(1, "", "SymbolErrorCounter"), "0");
  EXPECT_EQ(output_on(cluster, 1, "cat /sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error"),
            "0\n");
}

TEST(FabricTools, WorkOnLoopbackNodesWhichHaveNoSysOfTheirOwn) {
  World world = world_with(Fabric::kInfiniBand);
  world.nodes[1].adapters[0].speed = vgpu::LaneSpeed::kEdr;
  const Deployment cluster(world, {.cluster = make_cluster_type({"loopback"})});
  EXPECT_THAT(output_on(cluster, 1, "ibstat; ibv_devinfo; perfquery"),
              AllOf(HasSubstr("Rate: 100"), HasSubstr("MT_0000000223"), HasSubstr("Lid 36")));
}

}  // namespace
}  // namespace rankdrill
