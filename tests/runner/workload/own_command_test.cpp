#include "tests/support/cli.h"

namespace rankdrill {
namespace {

class OwnJob : public CliTest, public testing::WithParamInterface<std::string> {
 protected:
  Result attempt(Strings arguments, const std::string& script) {
    folder = temp / std::to_string(++attempts_);
    arguments.insert(arguments.begin(), {"run", "--out", folder, "--cluster", GetParam()});
    arguments.insert(arguments.end(), {"--", "sh", "-c", script});
    return rankdrill(arguments);
  }
  std::string log_of(const char* node) const {
    return read_file(folder / "logs" / node / "command.log");
  }

  fs::path folder;

 private:
  int attempts_ = 0;
};

TEST_P(OwnJob, RunsOnEachNodeInTheUsersFolderWithPlaceholdersAndVariables) {
  setenv("USERS_OWN", "kept", 1);
  ASSERT_TRUE(
      attempt(
          {"healthy"},
          "echo {node_rank}/{nodes} $RANK/$WORLD_SIZE $(uname -n) ${USERS_OWN} '{x}' $PWD;"
          "test {master_addr}:{master_port} = $MASTER_ADDR:$MASTER_PORT -a -f {data}/index.json")
          .status.ok());
  EXPECT_EQ(log_of("node1"), "1/2 2/4 node1 kept {x} " + fs::current_path().string() + "\n");
  EXPECT_EQ(json_of(folder / "run.json")["command"][0], "sh");
  EXPECT_THAT(read_file(folder / "evidence/node1/env.txt"), Not(HasSubstr("USERS_OWN")));
}

TEST_P(OwnJob, AFaultFiresAtALineOrAfterADelay) {
  ASSERT_TRUE(
      attempt({"time-limit", "--fire-on", "^go$"}, "echo step 1; sleep 1; echo go; exec sleep 600")
          .status.ok());
  EXPECT_THAT(log_of("node0") + log_of("node1"), HasSubstr("go\n"));
  EXPECT_EQ(json_of(folder / "run.json")["ranks"][0]["signal"], SIGTERM);
  ASSERT_TRUE(attempt({"time-limit", "--fire-after", "1"}, "exec sleep 600").status.ok());
  EXPECT_EQ(json_of(folder / "run.json")["outcome"], "failed");
}

TEST_P(OwnJob, SilenceIsAHang) {
  EXPECT_TRUE(attempt({"wrong-master-port", "--hang-after", "1"}, "exec sleep 600").status.ok());
  EXPECT_EQ(json_of(folder / "run.json")["outcome"], "hung");
}

TEST_P(OwnJob, OneThatNeverMeetsTheFaultIsNotSaidToHave) {
  EXPECT_EQ(attempt({"firewall-data-ports"}, "true").status.code, 1);
  const Result failing = attempt({"firewall-data-ports"}, "false");
  EXPECT_EQ(failing.status.code, 1);
  EXPECT_THAT(failing.err, HasSubstr("no sign that the command met the fault"));
}

INSTANTIATE_TEST_SUITE_P(On, OwnJob, testing::Values("sandbox", "loopback"),
                         [](const auto& info) { return info.param; });

TEST_F(CliTest, ACommandThatCannotBeDrilledGetsAClearMessage) {
  const auto expect = [](const Strings& arguments, int code, const std::string& words) {
    const Result result = rankdrill(arguments);
    EXPECT_EQ(result.status.code, code) << result.err;
    EXPECT_THAT(result.err, HasSubstr(words));
  };
  expect({"run", "healthy", "--", "torchrnu"}, 3, "the command 'torchrnu' was not found in PATH");
  expect({"run", "bad-sample", "--", "true"}, 3,
         "the fault 'bad-sample' needs the built-in or the PyTorch job");
  expect({"run", "healthy", "--", "echo", "{master-addr}"}, 2, "master_addr");
  expect({"run", "healthy", "--fire-on", "(", "--", "true"}, 2, "not a regular expression");
  expect({"run", "healthy", "--set", "steps=2", "--", "true"}, 2, "would not reach your command");
  expect({"run", "healthy", "--"}, 2, "give your job's command");
  expect({"run", "healthy", "--fire-after", "1"}, 2, "is for your own job");
  expect({"run", "healthy", "--partition", "a"}, 2, "needs --cluster slurm");
  expect({"list", "--", "true"}, 2, "only drill, run and verify");
}

TEST_F(CliTest, ADrillOfOwnCommandHidesItsAnswerAndASavedOneNeverRunsIt) {
  const Result live = rankdrill(
      {"drill", "missing-data", "--seed", "1", "--", "sh", "-c",
       "cd {data} && cat index.json shard-0000[0-7].bin >/dev/null && ls | wc -l | grep -x 9"},
      "on node0 find " + (temp / "home").string() + " -name answer.json | wc -l\nquit\n");
  ASSERT_TRUE(live.status.ok()) << live.out << live.err;
  EXPECT_THAT(live.out, HasSubstr("wc -l\n0\n"));
  const fs::path folder = fs::directory_iterator(temp / "home/runs")->path();
  EXPECT_TRUE(fs::exists(folder / "answer.json"));
  EXPECT_THAT(rankdrill({"drill", folder}, "rerun\nquit\n").out, HasSubstr("never run unasked"));
}

}  // namespace
}  // namespace rankdrill
