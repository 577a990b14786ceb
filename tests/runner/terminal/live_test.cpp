// Investigating and repairing nodes that are still up.
#include <fmt/format.h>

#include "tests/support/cli.h"

namespace rankdrill {
namespace {

class Live : public CliTest {
 protected:
  static std::string play(const std::string& scenario, int seed, const std::string& input) {
    const Result result = rankdrill({"drill", scenario, "--seed", std::to_string(seed)}, input);
    EXPECT_TRUE(result.status.ok()) << result.out << result.err;
    return result.out;
  }

  // Rank 2 deadlocks in step 3.
  std::string hanging_scenario(const std::string& sign = "rank 2 .*taking the lock") const {
    write_file(temp / "s.toml",
               sample_scenario(
                   {{R"(outcome = "failed")", R"(outcome = "hung")"},
                    {"mechanism = \"missing-data\"\nnode = \"${victim}\"\nshard = \"${shard}\"",
                     "mechanism = 'rank-hang'\nrank = 2\nstep = 3\nhow = 'deadlock'"},
                    {"logs/${victim}/rank-*", "*"},
                    {"cannot open /data/shard-0000${shard}", sign},
                    {R"(shows = "symptom")", "shows = 'symptom'\noptional = true"}}));
    return temp / "s.toml";
  }
};

TEST_F(Live, AHungJobStaysHungAndTheRealToolsShowIt) {
  const std::string out =
      play(hanging_scenario(), 1,
           "on node1 ps -eo comm\non node0 ss -ltnp\non node0 ras\nstacks\ncollectives\n"
           "on node1 nvidia-smi\non node1 ping -c 1 node0\non node1 exit 7\n");
  EXPECT_THAT(out, HasSubstr("has been left so"));
  EXPECT_THAT(output_of(out, "on node1 ps -eo comm"), HasSubstr("train\ntrain\n"));
  EXPECT_THAT(output_of(out, "on node0 ss -ltnp"),
              ContainsRegex("LISTEN.*:29[45][0-9]{2} .*train"));
  EXPECT_THAT(output_of(out, "on node0 ras"), AllOf(HasSubstr("MISMATCH"), HasSubstr("Rank 2")));
  EXPECT_THAT(output_of(out, "stacks"),
              ContainsRegex("rank 3 .*step 3 > collective 13 .all-reduce"));
  EXPECT_THAT(output_of(out, "collectives"),
              AllOf(ContainsRegex("12 +all-gather of 1 +completed +0 1 2 3\n"),
                    ContainsRegex("13 +all-reduce of [0-9]+ +pending +0 1 3\n")));
  EXPECT_THAT(output_of(out, "on node1 nvidia-smi"),
              ContainsRegex(" 1 +N/A +N/A +[0-9]+ +C .*/train +[0-9]+MiB"));
  EXPECT_THAT(output_of(out, "on node1 ping -c 1 node0"), HasSubstr("1 received"));
  EXPECT_THAT(output_of(out, "on node1 exit 7"), HasSubstr("exit code 7"));
}

TEST_F(Live, AHungJobIsLetGoIfItsScenarioNeedsItsEnd) {
  EXPECT_THAT(play(hanging_scenario("ended with exit code 1"), 1, ""),
              HasSubstr("hung, and was timed out"));
}

TEST_F(Live, NeitherLookingNorStoppingShortOfTheFaultIsARepair) {
  write_file(temp / "s.toml", sample_scenario());
  const std::string out = play(temp / "s.toml", 1,
                               "on node1 ls /data\nrerun\non node0 echo steps=2 >>job.conf\non "
                               "node1 echo steps=2 >>job.conf\nrerun\nreveal\n");
  EXPECT_THAT(out, AllOf(HasSubstr("ran to its last step"), Not(HasSubstr("repair worked")),
                         HasSubstr("Score: 0/100")));
}

TEST_F(Live, WreckingTheJobsFilesIsNoRepairAndEndsNothing) {
  write_file(temp / "s.toml", sample_scenario());
  const std::string wreck = " echo 'echo noise >&3' >launch.sh; echo exit >>job.env\n";
  const std::string out =
      play(temp / "s.toml", 1,
           "on node0" + wreck + "on node1" + wreck + "rerun\non node1 tail -n 1 job.env\n");
  EXPECT_THAT(output_of(out, "rerun"),
              AllOf(HasSubstr("The job failed"), Not(HasSubstr("repair worked"))));
  EXPECT_THAT(output_of(out, "on node1 tail -n 1 job.env"), HasSubstr("\nexit\n"));
}

TEST_F(Live, ARerunThatFailsDoesNotCostTheFix) {
  write_file(temp / "s.toml", sample_scenario());
  EXPECT_THAT(
      play(temp / "s.toml", 1,
           "on node0 ls\ndiagnose\nmissing-data\nnode1\nskip\nrerun\nCopy the data again\n"),
      HasSubstr("Score: 80/100"));
}

TEST_F(Live, ARerunDoesNotResumeFromTheFailedRunsCheckpoint) {
  EXPECT_THAT(
      play("learning-rate-too-high", 3, "on node0 ls /checkpoints\nrerun\nsearch checkpoint:\n"),
      AllOf(HasSubstr("step-000020.ckpt\n"), HasSubstr("starting at step 1"),
            Not(HasSubstr("resuming")), Not(HasSubstr("repair worked"))));
}

TEST_F(Live, IdleNodesGoDownAndTheirEvidenceStays) {
  Pipe input = make_pipe();
  const Descriptor out = create_file(temp / "out");
  Command drill = command({"drill", hanging_scenario(), "--idle-seconds", "1"});
  drill.descriptors = {{0, input.read.get()}, {1, out.get()}};
  Process launcher = spawn(drill);
  ASSERT_TRUE(eventually(
      [&] { return read_file(temp / "out").find("Find the cause") != std::string::npos; }));
  const auto is_gone = [](pid_t pid) {
    return read_file(fmt::format("/proc/{}/cmdline", pid)).empty();
  };
  ASSERT_TRUE(eventually([&] {
    const std::vector<pid_t> children = children_of(launcher.pid());  // The first is the switch.
    return std::all_of(children.begin() + 1, children.end(), is_gone);
  }));

  write_all(input.write.get(), "on node1 ps\nshell node1\nreveal\nexit\n", "the input");
  input.write.close();
  EXPECT_TRUE(launcher.wait().ok());
  EXPECT_THAT(
      read_file(temp / "out"),
      AllOf(HasSubstr("The nodes have gone down"), ContainsRegex("node1 processes .* train"),
            HasSubstr("only their saved evidence"), HasSubstr("stays hidden")));
}

TEST_F(Live, TheDebriefSetsTheShortestRouteBesideTheLearners) {
  EXPECT_THAT(
      play("firewall-master-port", 2, "env\nstatus\non node0 true\nreveal\n"),
      ContainsRegex(
          "shortest +yours\n +1 +errors +env\n +2 +firewall +status\n +3 +on node0 true\n"));
}

}  // namespace
}  // namespace rankdrill
