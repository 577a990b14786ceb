#include "runner/launcher/snapshot.h"

#include "runner/process/child.h"

#include "base/temporary_path.h"
#include "runner/launcher/node_downloads.h"
#include "runner/platform/deployment.h"
#include "tests/support/matchers.h"

#include <algorithm>

namespace rankdrill {
namespace {

// Each node adds a line to a file that all share when it starts, and another when it ends.
TEST(Snapshot, CoversEveryNodeButWorksOnABoundedNumberAtOnce) {
  constexpr int kNodes = 20;
  const Deployment cluster(World({kNodes, 1}, 1),
                           choose_platform({.device = "virtual", .cluster = "loopback"}));
  const TempFolder folder;
  const std::string journal = folder.path() / "journal";
  const std::string busy = "echo + >>" + journal + "; sleep 0.5; echo - >>" + journal;
  const std::vector<Diagnostic> asked = {
      {.name = "busy", .command = busy},
      {.name = "wide",
       .command = "echo next is {peer}",
       .traits = Diagnostic::kProbe | Diagnostic::kAsksEveryRank}};
  const RunPaths paths{folder.path()};
  asio::io_context io;
  const Snapshot snapshot(io, cluster, asked, paths, true, [&] { io.stop(); });
  run_loop(io);

  const Strings marks = split_lines(read_file(journal));
  EXPECT_THAT(marks, SizeIs(2 * kNodes));
  int at_work = 0;
  for (const std::string& mark : marks) EXPECT_LE(at_work += mark == "+" ? 1 : -1, 16);
  EXPECT_THAT(read_file(paths.evidence() / "node3/wide.txt"),
              HasSubstr("\nnext is " + cluster.world().nodes[4].address));
  EXPECT_THAT(read_file(paths.evidence() / "node19/wide.txt"),
              HasSubstr("(not asked: this report covers the whole job"));
}

TEST(Download, CopiesAnyBytesAndPassesOverAMissingFile) {
  const Deployment cluster(World({}, 1),
                           choose_platform({.device = "virtual", .cluster = "loopback"}));
  const Node& node = cluster.world().master();
  cluster.set_up(node,
                 "cd; ln -s ~/bin/node-tool ../opt/tools/pack-files; "
                 "head -c 3000000 /dev/zero >large; printf '7\\n' >'a small one'");
  const TempFolder folder;
  CommandPool::run({download(cluster, node,
                             {{"/workspace/large", folder / "in/large"},
                              {"/workspace/missing", folder / "missing"},
                              {"/workspace/a small one", folder / "small"}})},
                   {.at_once = 1, .each = std::chrono::seconds(20)});
  EXPECT_EQ(read_file(folder / "in/large"), std::string(3'000'000, '\0'));
  EXPECT_FALSE(fs::exists(folder / "missing"));
  EXPECT_EQ(read_file(folder / "small"), "7\n");
}

TEST(Diagnostics, AreTheFirstFormOfEachNameThatThePlatformCanRun) {
  const auto command_of = [](const char* name, Capabilities offers) {
    const std::vector<Diagnostic> all = diagnostics(offers);
    EXPECT_LE(std::ranges::count(all, name, &Diagnostic::name), 1);
    const auto found = std::ranges::find(all, name, &Diagnostic::name);
    return found != all.end() ? found->command : "";
  };
  EXPECT_EQ(command_of("firewall", {Capability::kNamespaces}), "nft list ruleset");
  EXPECT_EQ(command_of("firewall", {}), "firewall");
  EXPECT_EQ(command_of("stacks", {Capability::kNamespaces}), "");
  EXPECT_EQ(command_of("stacks", {Capability::kPyTorch}), "py-stacks");
}

}  // namespace
}  // namespace rankdrill
