#include "runner/platform/platform.h"

#include <re2/re2.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "runner/platform/platform_json.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

// Code that compared a name would have to change with every new workload or cluster.
TEST(Platform, NoCodeOutsideAnAxisComparesTheNameOfOneOfItsParts) {
  std::string names;
  for (const ClusterEntry& each : all_cluster_types()) names += each.name + "|";
  for (const WorkloadEntry& each : all_workloads()) names += each.name + "|";
  const RE2 comparison(R"((?:cluster|workload)(?:(?:\.|->)name(?:\(\))?)? [!=]= "(?:)" + names +
                       ")\"");
  ASSERT_TRUE(RE2::PartialMatch(R"(platform.cluster->name() == "slurm")", comparison));
  int files = 0;
  for (const char* folder : {RANKDRILL_SOURCE_DIR "/runner", RANKDRILL_SOURCE_DIR "/faults"}) {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".h") continue;
      ++files;
      EXPECT_FALSE(RE2::PartialMatch(read_file(entry.path()), comparison)) << entry.path();
    }
  }
  EXPECT_GT(files, 100);
}

TEST(Platform, EveryCapabilityIsOfferedByOneAxisAlone) {
  Capabilities workloads;
  Capabilities hardware;
  Capabilities clusters;
  for (const WorkloadEntry& each : all_workloads())
    workloads = workloads | each.make({each.name})->profile().offers;
  for (const HardwareEntry& each : all_hardware())
    hardware = hardware | each.make({each.name})->offers();
  for (const ClusterEntry& each : all_cluster_types())
    clusters = clusters | each.make({each.name})->offers();
  // A fabric and a scheduler come with the world that is built.
  World world({}, 1);
  world.fabric.kind = Fabric::kInfiniBand;
  world.scheduler.kind = Scheduler::kSlurm;
  const Platform platform;
  for (int number = 0; number < static_cast<int>(Capability::kCount); ++number) {
    const auto each = static_cast<Capability>(number);
    const bool is_the_worlds = platform.offers(world).has(each) && !platform.offers(each);
    EXPECT_THAT(
        (std::array{workloads.has(each), hardware.has(each), clusters.has(each), is_the_worlds}),
        testing::Contains(true).Times(1))
        << number;
    EXPECT_EQ(workloads.has(each), kWorkloadCapabilities.has(each)) << number;
  }
}

TEST(Platform, TheWorkloadIsNamedOrFollowsFromTheCommand) {
  const OwnCommand command{{"torchrun"}};
  EXPECT_EQ(workload_for("auto", {}).name, "built-in");
  EXPECT_EQ(workload_for("auto", command).name, "command");
  EXPECT_EQ(message_of<BadInput>([&] { workload_for("built-in", command); }),
            "the workload 'built-in' takes no command");
}

TEST(Platform, ACommandReachesAnotherProcessWhole) {
  const Platform sent{make_workload({.name = "command",
                                     .command = {.words = {"torchrun", "a.py"}, .fire_on = "step"},
                                     .pytorch = PyTorch{.version = "2.11.0"}})};
  const auto received = nlohmann::json(sent).get<Platform>();
  EXPECT_EQ(received.text(), "torchrun with PyTorch 2.11.0 on the virtual GPU, in sandbox nodes");
  EXPECT_EQ(received.arguments(), sent.arguments());
}

TEST(Platform, ReachesAnotherProcessWhole) {
  const Platform sent{
      make_workload({.nccl = {"/opt/libnccl.so.2", "2.28.9"}}),
      make_hardware({.name = "gpu", .gpus = 2, .visible = {"1", "3"}, .remote = true}),
      make_cluster_type({"slurm", {{"--partition=debug"}, 30, true}})};
  const auto received = nlohmann::json(sent).get<Platform>();
  EXPECT_EQ(received.text(), "NCCL 2.28.9 on 2 real GPUs, in slurm nodes");
  EXPECT_THAT(received.arguments(),
              ElementsAre("--partition=debug", "--cluster=slurm", "--queue-seconds=30",
                          "--device=gpu", "--nccl=/opt/libnccl.so.2"));
  EXPECT_THAT(received.hardware->spec().visible, ElementsAre("1", "3"));
  EXPECT_TRUE(received.cluster->keeps_nodes());
}

}  // namespace
}  // namespace rankdrill
