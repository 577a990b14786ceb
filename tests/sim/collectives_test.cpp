#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "base/shared_file.h"
#include "runner/cluster/cluster.h"
#include "runner/cluster/nccl_search.h"
#include "sim/node_paths.h"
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
  const Platform platform{.device = "virtual", .nccl = library_of(release)};
  const Cluster cluster(world, platform);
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

TEST(CollectiveCheck, SaysWhichSizesASmallCardHasNoRoomFor) {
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

Result run_train(Strings arguments) {
  arguments.insert(arguments.begin(), own_program().parent_path() / "libexec/train");
  return run_program({arguments});
}

TEST(TrainProgram, GivesTheVersionOfAnyNcclWithNoDevice) {
  const TempFolder node;
  const fs::path cards = node.path().string() + node_path::kCards;
  fs::create_directories(cards.parent_path());
  write_shared(cards, vgpu::NodeCards{.count = 0});
  Command command{
      {own_program().parent_path() / "libexec/train", "--nccl", FUTURE_NCCL, "--nccl-version"},
      Environment{{node_path::kRootVariable, node.path().string()}}};
  const Result result = run_program(std::move(command));
  EXPECT_TRUE(result.status.ok()) << result.err;
  EXPECT_EQ(result.out, "2.99.1\n");
  EXPECT_EQ(run_train({"--nccl-version"}).status.code, 2);
}

TEST(TrainProgram, HasVirtualCardsWhicheverRealOnesTheUserHasChosen) {
  for (const char* chosen : {"", "-1", "GPU-8f2c"}) {
    const Result result = run_program(
        {{own_program().parent_path() / "libexec/train", "--nccl", wheel("2.28"), "--probe"},
         Environment{{"CUDA_VISIBLE_DEVICES", chosen}}});
    EXPECT_TRUE(result.status.ok()) << chosen << ": " << result.err;
  }
}

TEST(TrainProgram, ChecksTheKernelsOfTheGpuThatItIsGiven) {
  const Result result = run_train({"--check-kernels", "--gpu", "1"});
  EXPECT_TRUE(result.status.ok()) << result.out << result.err;
  EXPECT_THAT(split_lines(result.out),
              AllOf(Not(IsEmpty()), testing::Each(testing::StartsWith("ok "))));
  EXPECT_EQ(run_train({"--check-kernels", "--gpu", "1000"}).status.code, 3);
}

// verify.catalogue has the release that set-up fetches by default, and the test that nothing names
// the answer plays every drill on 2.30. Each scenario also runs on 2.29: on loopback if it can.
TEST_F(CliTest, EveryFaultShowsOnLoopbackOrElseInASandboxWithNccl229) {
  const Strings common = {"verify", "--faults-only", "--seeds",    "1", "--jobs",
                          "3",      "--nccl",        wheel("2.29")};
  Strings on_loopback = common;
  on_loopback.emplace_back("--cluster=loopback");
  const Result most = rankdrill(on_loopback);
  EXPECT_TRUE(most.status.ok()) << most.out << most.err;
  EXPECT_THAT(most.out, HasSubstr("NCCL 2.29"));

  Strings in_sandbox = common;
  for (const std::string& line : split_lines(most.out)) {
    if (line.ends_with("is unavailable")) in_sandbox.push_back(split_words(line).at(1));
  }
  const Result rest = rankdrill(in_sandbox);
  EXPECT_TRUE(rest.status.ok()) << rest.out << rest.err;
}

TEST(Wheels, TheOneThatSetUpFetchesIsTriedBeforeAnOlderOne) {
  const std::vector<fs::path> libraries = installed_nccls();
  const auto place = [&](const char* release) {
    return std::ranges::find(libraries, fs::canonical(wheel(release))) - libraries.begin();
  };
  EXPECT_LT(place("2.28"), place("2.27"));
}

class Refusal : public CliTest {
 protected:
  static void expect_refused(const fs::path& library, const std::string& reason) {
    const Result result = rankdrill({"run", "healthy", "--nccl", library});
    EXPECT_EQ(result.status.code, 3);
    EXPECT_THAT(result.err, AllOf(HasSubstr(reason), HasSubstr("pip install")));
  }
};

TEST_F(Refusal, OfAnUnknownRelease) {
  expect_refused(FUTURE_NCCL,
                 "it is NCCL 2.99.1, and the virtual GPU knows 2.27.3 to 2.27.7, 2.28, 2.29, "
                 "2.30, 2.31.2, 2.32.3 to 2.32.7");
}

TEST_F(Refusal, OfAnOlderSeriesAndOfPatchReleasesBeyondThoseChecked) {
  for (const auto& [code, release] : std::map<std::string, std::string>{
           {"22605", "2.26.5"}, {"22702", "2.27.2"}, {"23103", "2.31.3"}, {"23208", "2.32.8"}}) {
    const Result result = run_program(
        {{own_program().parent_path() / "libexec/train", "--nccl", FUTURE_NCCL, "--probe"},
         Environment{{"CLAIMED_NCCL_VERSION", code}}});
    EXPECT_EQ(result.status.code, 3) << release;
    EXPECT_THAT(result.err, HasSubstr("it is NCCL " + release + ", and the virtual GPU knows"));
  }
}

TEST_F(Refusal, OfAStrippedLibrary) {
  ASSERT_TRUE(run_program({{"/usr/bin/strip", "-o", temp / "lib.so", wheel("2.28")}}).status.ok());
  expect_refused(temp / "lib.so", "it is stripped");
}

TEST_F(Refusal, OfACutOffLibraryOrAnyOtherFile) {
  fs::copy_file(wheel("2.28"), temp / "cut.so");
  fs::resize_file(temp / "cut.so", 1'000'000);
  expect_refused(temp / "cut.so", "cannot use");
  write_file(temp / "text.so", "not a library");
  expect_refused(temp / "text.so", "it cannot be loaded");
}

}  // namespace
}  // namespace rankdrill
