#include <fmt/format.h>

#include <set>

#include "runner/catalogue/availability.h"
#include "runner/files/folders.h"
#include "runner/platform/deployment.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

class Loopback : public CliTest {
 protected:
  // The limit is lowered only inside a user namespace of the test's own.
  static Result without_namespaces(Strings arguments) {
    Command limited = command(std::move(arguments));
    limited.arguments.insert(limited.arguments.begin(),
                             {"/usr/bin/unshare", "-Ur", "sh", "-c",
                              "echo 0 >/proc/sys/user/max_user_namespaces && exec \"$@\"", "-"});
    return run_program(limited);
  }
};

TEST_F(Loopback, IsWhatAutoFallsBackToWithoutUserNamespaces) {
  const Result result =
      without_namespaces({"run", "firewall-master-port", "--fabric", "ethernet", "--json"});
  ASSERT_TRUE(result.status.ok()) << result.err;
  EXPECT_EQ(nlohmann::json::parse(result.out)["cluster"], "loopback");
  EXPECT_THAT(result.err, HasSubstr("in loopback nodes (this machine allows no sandbox"));
  EXPECT_EQ(nlohmann::json::parse(without_namespaces({"doctor", "--json"}).out)["ready"], true);

  const Result insisted = without_namespaces({"run", "healthy", "--cluster", "sandbox"});
  EXPECT_EQ(insisted.status.code, 3);
  EXPECT_THAT(insisted.err, HasSubstr("needs unprivileged user namespaces"));
}

TEST_F(Loopback, RefusesAFaultThatItCannotDoSafelyAndSaysWhy) {
  const Result result = rankdrill({"run", "disk-full", "--cluster", "loopback"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(result.err, AllOf(HasSubstr("it needs a volume to fill that nobody else uses"),
                                HasSubstr("--cluster sandbox")));
}

TEST_F(Loopback, RunsFortyCausesAndEveryRendezvousAndFirewallDrill) {
  std::set<std::string_view> causes;
  for (const Scenario& scenario : builtin_scenarios()) {
    const bool promised = scenario.file.parent_path().filename() == "rendezvous" ||
                          scenario.id.starts_with("firewall");
    for (int variant = 0; variant < scenario.variants; ++variant) {
      const auto reason = unmet_need(scenario.plan(variant, {}),
                                     Platform{.cluster = make_cluster_type({"loopback"})}.offers());
      EXPECT_FALSE(promised && reason) << scenario.id;
      if (!reason && scenario.id != "healthy") causes.insert(scenario.cause->id);
    }
  }
  EXPECT_GE(causes.size(), 40);
}

TEST_F(Loopback, DrillsWithOneSeedAndSoOnePortRunAtOnce) {
  std::vector<Task> tasks(3, {command({"run", "healthy", "--cluster", "loopback", "--seed", "1"})});
  int completed = 0;
  for (Task& task : tasks) {
    task.on_exit = [&](ExitStatus status, const std::string& output) {
      EXPECT_TRUE(status.ok()) << output;
      completed += output.find("Outcome: completed") != std::string::npos ? 1 : 0;
    };
  }
  CommandPool::run(tasks, {.at_once = 3, .each = std::chrono::minutes(3)});
  EXPECT_EQ(completed, 3);
}

TEST_F(Loopback, ANodeHasItsOwnNameAddressAndLocalhost) {
  World world({}, 1);
  world.nodes[0].foreign_processes.push_back(
      {"listener", ForeignProcess::kListener, world.master_port});
  const Deployment cluster(world, choose_platform({.device = "virtual", .cluster = "loopback"}));
  const auto on = [&](int node, const std::string& script) {
    return cluster.execute(cluster.world().nodes[node], script).text;
  };
  EXPECT_EQ(on(1, "uname -n"), "node1\n");
  EXPECT_THAT(on(1, "getent hosts node0"), HasSubstr(cluster.world().master().address));
  EXPECT_THAT(on(1, "dial node0 $MASTER_PORT"), HasSubstr("succeeded"));
  EXPECT_THAT(on(0, "dial localhost $MASTER_PORT"), HasSubstr("succeeded"));
  EXPECT_THAT(on(1, "dial localhost $MASTER_PORT"), HasSubstr("Connection refused"));
  EXPECT_EQ(on(1, "head -c 300000 /dev/zero").size(), 300'000);
  EXPECT_EQ(cluster.execute(cluster.world().nodes[1], "kill -TERM $$").status.signal, SIGTERM);
}

TEST_F(Loopback, ANodesFolderGoesEvenIfALearnerHasDamagedIt) {
  std::string root;
  {
    const Deployment cluster(World({1, 1}, 0),
                             choose_platform({.device = "virtual", .cluster = "loopback"}));
    const Node& node = cluster.world().master();
    root = cluster.host(node).root;
    ASSERT_TRUE(cluster.execute(node, "rm " + root + "/run/shm-files").status.ok());
  }
  EXPECT_FALSE(fs::exists(root));
}

TEST_F(Loopback, TheRuleThatALearnerSeesIsTheOneThatBlocksAndDeletingItCures) {
  const Result result =
      rankdrill({"drill", "firewall-master-port", "--seed", "1", "--cluster", "loopback"},
                "firewall node0\nmaster node1\nshell node0\nsed -i '$d' "
                "$NODE_ROOT/etc/firewall\nexit\nrerun\nreveal\n");
  EXPECT_THAT(output_of(result.out, "firewall node0"),
              AllOf(HasSubstr("No kernel firewall is used"),
                    testing::ContainsRegex("packets [1-9][0-9]* drop")));
  EXPECT_THAT(output_of(result.out, "master node1"), HasSubstr("no answer in 1 s"));
  EXPECT_THAT(output_of(result.out, "rerun"), HasSubstr("ran to its last step"));
  EXPECT_THAT(result.out, Not(HasSubstr("192.0.2.")));
}

TEST_F(Loopback, ItsRunFolderIsDrilledLaterWithItsOwnAddresses) {
  const fs::path folder = run({"wrong-master-addr", "--seed", "5", "--cluster", "loopback"});
  const Result result = rankdrill({"drill", folder}, "reveal\n");
  EXPECT_THAT(result.out, AllOf(HasSubstr("MASTER_ADDR on node1 was set to 127."),
                                HasSubstr("evidence "), Not(HasSubstr("192.0.2."))));
}

// Each node makes a file as NCCL does, and leaves a process in a session of its own.
TEST_F(Loopback, AKilledLauncherLeavesNoProcessFolderOrSharedMemory) {
  const Process launcher =
      spawn(command({"run", "healthy", "--cluster", "loopback", "--", "/usr/bin/python3", "-c",
                     "import ctypes, os, subprocess, sys\n"
                     "name = ctypes.create_string_buffer(b'/dev/shm/nccl-XXXXXX')\n"
                     "ctypes.CDLL(None).mkstemp(name)\n"
                     "child = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
                     "with open(sys.argv[1], 'a') as made:\n"
                     "    made.write('%s %s /proc/%d ' % (name.value.decode(), "
                     "os.environ['NODE_ROOT'], child.pid))\n"
                     "child.wait()",
                     temp / "made"}));
  Strings made;
  ASSERT_TRUE(eventually([&] {
    return fs::exists(temp / "made") && (made = split_words(read_file(temp / "made"))).size() == 6;
  }));
  for (const std::string& path : made) EXPECT_TRUE(fs::exists(path)) << path;
  launcher.signal(SIGKILL);
  for (const std::string& path : made)
    EXPECT_TRUE(eventually([&] { return !fs::exists(path); })) << path;
}

TEST_F(Loopback, TheRendezvousAndNetworkDrillsAreCured) {
  const Result result = rankdrill({"verify", scenario_folder() / "rendezvous",
                                   scenario_folder() / "network", "--cluster", "loopback",
                                   "--seeds", "1", "--seed", "2", "--jobs", "3", "--cures-only"});
  EXPECT_TRUE(result.status.ok()) << result.out << result.err;
}

TEST_F(Loopback, TheDocsTableOfWhatRunsWhereIsTheGeneratedOne) {
  EXPECT_THAT(read_file(RANKDRILL_SOURCE_DIR "/docs/where.md"),
              HasSubstr(rankdrill({"list", "--where"}).out));
}

}  // namespace
}  // namespace rankdrill
