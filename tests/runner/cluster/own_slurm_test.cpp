// Slurm's own daemons on a sandbox's nodes, as a learner meets them.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <vector>

#include "runner/files/folders.h"
#include "runner/node/processes.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

class OwnSlurm : public CliTest {
 protected:
  // ecc-error breaks a GPU of node1 with this seed.
  static Command drill(const std::string& scenario) {
    return command({"drill", scenario, "--seed=1", "--scheduler=slurm", "--fabric=ethernet",
                    "--workload=built-in"});
  }
};

TEST_F(OwnSlurm, ATaskHasItsOwnNodesGpusAndVariablesAndNoSitesSlurm) {
  const std::string look =
      "srun -w node1,node2 sh -c 'echo $(hostname) $(nvidia-smi -L | wc -l) "
      "$HOME $NCCL_DEBUG ${ODD-}' | sort";
  const std::string own_value = "on login NCCL_DEBUG=WARN srun -w node1 printenv NCCL_DEBUG";
  Command wanted = drill("ecc-error");
  wanted.environment = own_environment();
  write_file(temp / "site.conf", "this is no configuration\n");
  (*wanted.environment)["SLURM_CONF"] = temp / "site.conf";
  (*wanted.environment)["SBATCH_PARTITION"] = "of-the-site";
  const Result result = run_program(
      wanted,
      fmt::format("on node2 echo export ODD=1 >>job.env\n{}\n{}\nsacct\nquit\n", look, own_value));
  ASSERT_TRUE(result.status.ok()) << result.out << result.err;
  EXPECT_THAT(output_of(result.out, look),
              HasSubstr("node1 2 /workspace INFO\nnode2 2 /workspace INFO 1\n"));
  EXPECT_THAT(output_of(result.out, own_value), HasSubstr("\nWARN\n"));
  EXPECT_THAT(output_of(result.out, "sacct"), ContainsRegex("train +batch +node.0-1. +FAILED"));

  const fs::path folder = *fs::directory_iterator(data_home() / "runs");
  EXPECT_EQ(json_of(folder / "run.json").at("scheduler"), "slurm");
  const std::string job = split_words(result.out.substr(result.out.find("Job "))).at(1);
  EXPECT_THAT(read_file(folder / fmt::format("slurm-{}.out", job)),
              AllOf(HasSubstr("[rank 0]"), HasSubstr("[rank 3]"), HasSubstr("srun: error: node1")));
}

TEST_F(OwnSlurm, OnlyDrainingTheBrokenNodeLetsTheJobFinish) {
  const Result result = run_program(drill("ecc-error"),
                                    "scontrol update nodename=node[0-1] state=drain reason=ecc\n"
                                    "sinfo -R\n"
                                    "rerun\n"
                                    "scontrol update nodename=node1 state=resume\n"
                                    "rerun\n"
                                    "scontrol update nodename=node0 state=resume\n"
                                    "scontrol update nodename=node1 state=drain reason=ecc\n"
                                    "sbatch --wait job.sbatch\n"
                                    "sacct -o NodeList,State\n"
                                    "quit\n");
  EXPECT_THAT(output_of(result.out, "sinfo -R"), ContainsRegex("ecc .* node.0-1."));
  EXPECT_THAT(result.out + result.err,
              HasSubstr("the job needs 2 nodes, and Slurm has 1 in service"));
  EXPECT_THAT(output_of(result.out, "sacct -o NodeList,State"),
              ContainsRegex("node.0-1. +FAILED *\n *node.1-2. +FAILED *\n *node.0,2. +COMPLETED"));
}

TEST_F(OwnSlurm, SigkillLeavesNoDaemon) {
  const Pipe input = make_pipe();
  Command wanted = drill("rank-hang");
  wanted.descriptors = {{0, input.read.get()}};
  Process process = spawn(wanted);
  std::vector<ProcessInfo> started;
  ASSERT_TRUE(eventually([&] {
    started = descendants_of(process.pid());
    return std::ranges::count(started, "train", &ProcessInfo::name) == 4;
  }));
  for (const char* daemon : {"munged", "slurmctld", "slurmd", "slurmstepd", "srun"})
    EXPECT_GT(std::ranges::count(started, daemon, &ProcessInfo::name), 0) << daemon;

  process.signal(SIGKILL);
  process.wait();
  EXPECT_TRUE(eventually([&] {
    return std::ranges::all_of(started, [](const ProcessInfo& each) {
      return process_state(each.pid) == ProcessState::kEnded;
    });
  }));
}

}  // namespace
}  // namespace rankdrill
