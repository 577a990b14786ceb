#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "runner/platform/deployment.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

std::string name_of_release(std::string release) { return release.replace(1, 1, "_"); }

struct CheckedRank {
  ExitStatus status;
  std::string output;
};

World patient_world(Layout layout) {
  World world(layout, 1);
  world.settings.init_timeout_ms = world.settings.collective_timeout_ms = 120'000;
  return world;
}

// A library that tools/check-nccl names in place of the pinned wheel, or null.
const char* build_under_test() { return std::getenv("RANKDRILL_TEST_NCCL"); }

fs::path library_of(const std::string& release) {
  return build_under_test() != nullptr ? build_under_test() : wheel(release);
}

// Starts the first `ranks` ranks of the world.
std::vector<CheckedRank> check_on(const World& world, const std::string& release, int ranks) {
  const Platform platform{make_workload({.nccl = {library_of(release)}})};
  const Deployment cluster(world, platform);
  std::vector<CheckedRank> ended;
  std::vector<Task> tasks;
  for (int rank = 0; rank < ranks; ++rank) {
    tasks.push_back(
        cluster.task(world.node_of(rank),
                     fmt::format("sh ~/launch.sh {} --check-collectives", world.local_rank(rank))));
    tasks.back().on_exit = [&](ExitStatus status, const std::string& output) {
      ended.push_back({status, output});
    };
  }
  CommandPool::run(tasks, {.at_once = ranks, .each = std::chrono::minutes(5)});
  EXPECT_EQ(ended.size(), ranks);
  return ended;
}

using Case = std::tuple<std::string, Layout>;
class Collectives : public testing::TestWithParam<Case> {};

TEST_P(Collectives, AreExactAtAwkwardSizes) {
  const std::string release = std::get<0>(GetParam());
  World world = patient_world(std::get<1>(GetParam()));
  world.settings.gpu_memory_mib = 64;
  for (const auto& [status, output] : check_on(world, release, world.layout.world_size())) {
    EXPECT_TRUE(status.ok()) << output;
    EXPECT_THAT(output, AllOf(HasSubstr("all exact on NCCL " + release),
                              HasSubstr("12 of 12 sizes"), Not(HasSubstr("not provided"))));
    for (const std::string& line : split_lines(output)) {
      // From 2.29, NCCL gives this one warning on any host that lacks libibverbs.
      if (line.ends_with("lib wrapper not initialized.")) continue;
      // From 2.32 it gives this one on any host that lacks GDRCopy.
      if (line.ends_with("rma_socket requires GDRCopy; and GDR Copy is not available")) continue;
      EXPECT_THAT(line, Not(HasSubstr("NCCL WARN")));
    }
  }
}

// One to eight ranks: over shared memory, over sockets, and over both. The larger layouts are dear,
// so half of the releases leave them to tools/check-nccl.
std::vector<Case> collective_cases() {
  const std::map<std::string, int> most_ranks = {{"2.27", 4}, {"2.28", 8}, {"2.29", 8},
                                                 {"2.30", 8}, {"2.31", 4}, {"2.32", 4}};
  std::vector<Case> cases;
  for (const auto& [release, most] : most_ranks) {
    for (const Layout layout : std::initializer_list<Layout>{
             {1, 1}, {1, 2}, {2, 1}, {3, 1}, {2, 2}, {1, 5}, {3, 2}, {7, 1}, {2, 4}}) {
      if (layout.world_size() <= most || build_under_test() != nullptr)
        cases.emplace_back(release, layout);
    }
  }
  return cases;
}

INSTANTIATE_TEST_SUITE_P(Nccl, Collectives, testing::ValuesIn(collective_cases()),
                         [](const testing::TestParamInfo<Case>& info) {
                           const Layout layout = std::get<1>(info.param);
                           return fmt::format("{}_on_{}x{}",
                                              name_of_release(std::get<0>(info.param)),
                                              layout.nodes, layout.gpus_per_node);
                         });

using FabricCase = std::tuple<std::string, Fabric>;
class CollectivesOnAFabric : public testing::TestWithParam<FabricCase> {};

TEST_P(CollectivesOnAFabric, AreExactOverVerbsAndNvLink) {
  const auto& [release, fabric] = GetParam();
  World world = patient_world({2, 2});
  world.settings.gpu_memory_mib = 64;
  world.fabric = {.kind = fabric, .adapters_per_node = fabric == Fabric::kRoce ? 2 : 1};
  for (const auto& [status, output] : check_on(world, release, world.layout.world_size())) {
    EXPECT_TRUE(status.ok()) << output;
    EXPECT_THAT(output,
                AllOf(HasSubstr("all exact on NCCL " + release), HasSubstr("12 of 12 sizes"),
                      ContainsRegex("via NET/IB/[01]/GDRDMA"), Not(HasSubstr("via SHM")),
                      HasSubstr(fabric == Fabric::kRoce ? "mlx5_0:1/RoCE" : "mlx5_0:1/IB")));
  }
}

INSTANTIATE_TEST_SUITE_P(Nccl, CollectivesOnAFabric,
                         testing::Combine(testing::Values("2.27", "2.28", "2.29", "2.30", "2.31",
                                                          "2.32"),
                                          testing::Values(Fabric::kInfiniBand, Fabric::kRoce)),
                         [](const testing::TestParamInfo<FabricCase>& info) {
                           return name_of_release(std::get<0>(info.param)) + "_on_" +
                                  name_of(std::get<1>(info.param));
                         });

TEST(CollectiveCheck, SaysWhichSizesASmallGpuHasNoRoomFor) {
  for (const auto& [status, output] : check_on(patient_world({1, 2}), "2.28", 2)) {
    EXPECT_TRUE(status.ok()) << output;
    EXPECT_THAT(output,
                AllOf(HasSubstr("leaving out 1100003 elements"), HasSubstr("11 of 12 sizes")));
  }
}

TEST(CollectiveCheck, FailsByTheConfigsDeadlineWhenARankIsMissing) {
  World world({2, 1}, 1);
  world.settings.init_timeout_ms = 200;
  const CheckedRank alone = check_on(world, "2.28", 1).at(0);
  EXPECT_EQ(alone.status.code, 1);
  EXPECT_THAT(alone.output, AllOf(HasSubstr("(limit 200 ms)"), Not(HasSubstr("all exact"))));
}

}  // namespace
}  // namespace rankdrill
