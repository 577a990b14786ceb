// The virtual adapter's reliable connections, through the programs of perftest and rdma-core.
#include <sys/resource.h>

#include "sim/hardware/fabric/fabric.h"
#include "tests/sim/hardware/fabric/with_fabric.h"

namespace rankdrill {
namespace {

double average_gbps(const std::string& report) {
  return std::stod(field_in(report, R"(\n 65536 +\d+\s+[\d.]+\s+([\d.]+))"));
}

TEST(Verbs, CarryWritesReadsAndSendsWithTheirEverydayFlags) {
  const Deployment cluster(world_with(Fabric::kInfiniBand), {});
  for (const char* test : {"ib_write_bw -d mlx5_0 -q 2 -b", "ib_read_bw -s 200000", "ib_send_bw",
                           "ib_write_bw --use_old_post_send"}) {
    EXPECT_THAT(between_nodes(cluster, std::string(test) + " -F -n 10"), HasSubstr("BW average"))
        << test;
  }
  // This one checks what it receives.
  EXPECT_THAT(between_nodes(cluster, "ibv_rc_pingpong -c -n 10 -s 70000"),
              AllOf(HasSubstr("10 iters in"), Not(HasSubstr("invalid data"))));
}

// Only the upper bound holds on any machine. tools/bench-fabric measures how near it comes.
TEST(Verbs, AreNoFasterThanTheSlowestLinkOnTheWay) {
  World narrow = world_with(Fabric::kInfiniBand);
  narrow.nodes[1].adapters[0].lanes = 1;
  World congested = world_with(Fabric::kInfiniBand);
  congested.fabric.spare_uplink_gbps = 20;
  for (const auto& [world, gbps] : {std::pair{narrow, 50}, {congested, 20}}) {
    const Deployment cluster(world, {});
    const double measured =
        average_gbps(between_nodes(cluster, "ib_write_bw -F --report_gbits -n 50"));
    EXPECT_GT(measured, 0);
    EXPECT_LE(measured, gbps / vgpu::kLinkScale * 1.05);
  }
}

TEST(Verbs, RetryThroughAFlapAndGiveUpOnALongOne) {
  World world = world_with(Fabric::kInfiniBand);
  world.nodes[0].adapters[0] = {.flap_after_kib = 512, .flap_ms = 100};
  const Deployment loose(world, {});
  EXPECT_THAT(between_nodes(loose, "ib_write_bw -F -n 20"), HasSubstr("BW average"));
  EXPECT_THAT(output_on(loose, 0, "perfquery"), ContainsRegex("LinkDownedCounter:\\.+2\n"));

  world.nodes[0].adapters[0].flap_ms = 60'000;
  const Deployment dead(world, {});
  EXPECT_THAT(between_nodes(dead, "ib_write_bw -F -n 20 -u 8"), HasSubstr("Failed status 12"));
  EXPECT_EQ(
      output_on(dead, 0, "cat /sys/class/infiniband/*/ports/1/hw_counters/local_ack_timeout_err"),
      "8\n");
}

TEST(Verbs, FindNoLinkToANodeThatHasLostItsPower) {
  World world = world_with(Fabric::kInfiniBand, {2, 1}, 2);
  world.nodes[1].outage = {Outage::kPowerOff, 1};
  Deployment cluster(world, {});
  EXPECT_EQ(output_on(cluster, 0, "iblinkinfo --switches-only | grep -c Down/"), "0\n");
  cluster.cause_outages(1);
  EXPECT_EQ(output_on(cluster, 0, "iblinkinfo --switches-only | grep -c Down/"), "2\n");
}

TEST(Verbs, CrossRoceOnlyByTheRoutableGid) {
  const Deployment cluster(world_with(Fabric::kRoce), {});
  EXPECT_THAT(between_nodes(cluster, "ib_write_bw -F -n 10 -x 3"), HasSubstr("BW average"));
  EXPECT_THAT(between_nodes(cluster, "ib_write_bw -F -n 10 -u 8 -x 2"),
              HasSubstr("Failed status 12"));
  EXPECT_THAT(between_nodes(cluster, "ib_write_bw -F -n 10 -x 1"),
              HasSubstr("Failed to modify QP"));
}

TEST(Verbs, CountRegisteredMemoryAgainstTheLimit) {
  World world = world_with(Fabric::kInfiniBand);
  world.nodes[0].locked_memory_kib = 32;
  const Deployment cluster(world, {});
  EXPECT_THAT(between_nodes(cluster, "ib_write_bw -F -n 10"), HasSubstr("Couldn't allocate MR"));
}

TEST(Verbs, AreNotHeldToTheUsersOwnSoftLimit) {
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_MEMLOCK, &limit), 0);
  limit.rlim_cur = 16 << 10;
  ASSERT_EQ(setrlimit(RLIMIT_MEMLOCK, &limit), 0);
  const Deployment cluster(world_with(Fabric::kInfiniBand), {});
  EXPECT_THAT(between_nodes(cluster, "ib_write_bw -F -n 10"), HasSubstr("BW average"));
}

TEST(Verbs, RefuseWhatTheyLackWithoutCrashing) {
  const Deployment cluster(world_with(Fabric::kInfiniBand), {});
  for (const char* flags : {"-R", "-c UC", "-c DC"}) {
    const Output output = cluster.execute(
        cluster.world().nodes[0], std::string("timeout 20 ib_write_bw ") + flags + " node1");
    EXPECT_EQ(output.status.code, 1) << flags << "\n" << output.text;
  }
}

}  // namespace
}  // namespace rankdrill
