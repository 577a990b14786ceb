// A user's command on virtual GPUs, with no PyTorch. Where a real job is needed, the command is the
// built-in job's program, of which the runner then knows no more than of any other.
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class VirtualCommand : public CliTest {
 protected:
  Result attempt(Strings arguments, const std::string& script) {
    folder = temp / std::to_string(++attempts_);
    arguments.insert(arguments.begin(), {"run", "--out", folder, "--device", "virtual"});
    arguments.insert(arguments.end(), {"--", "sh", "-c", script});
    return rankdrill(arguments);
  }

  std::string training_script() const {
    write_file(temp / "job.conf", "steps = 30\ninit_timeout_ms = 60000\n");
    return "exec $NODE_ROOT/opt/job --data {data} --checkpoints {checkpoints} --config " +
           shell_quoted((temp / "job.conf").string()) + " --nccl " +
           shell_quoted(wheel("2.28").string());
  }

  Result train(Strings arguments) {
    arguments.insert(arguments.end(), {"--gpus-per-node", "1", "--seed", "1"});
    return attempt(arguments, training_script());
  }

  std::string log_of(const std::string& node) const {
    return read_file(folder / "logs" / node / "command.log");
  }
  std::string outcome() const { return json_of(folder / "run.json")["outcome"]; }

  fs::path folder;

 private:
  int attempts_ = 0;
};

TEST_F(VirtualCommand, SeesExactlyItsNodesGpusAndKeepsTheUsersLibraries) {
  setenv("CUDA_VISIBLE_DEVICES", "5", 1);
  setenv("LD_LIBRARY_PATH", "/usr/lib", 1);
  for (const char* cluster : {"sandbox", "loopback"}) {
    const Result result = attempt(
        {"healthy", "--cluster", cluster, "--gpus-per-node", "3", "--gpu-memory-mib", "512"},
        "echo path $LD_LIBRARY_PATH visible ${CUDA_VISIBLE_DEVICES-unset}; gpu-test;"
        "grep -c virtual-gpu/libcuda.so /proc/self/maps >/dev/null && echo loaded;"
        "nvidia-smi --query-gpu=index,memory.total --format=csv,noheader");
    ASSERT_TRUE(result.status.ok()) << result.err;
    EXPECT_THAT(result.out, HasSubstr("torch.compile runs eagerly"));
    EXPECT_THAT(log_of("node1"), AllOf(HasSubstr("/virtual-gpu:/usr/lib visible unset\n"),
                                       HasSubstr("loaded\n"), ContainsRegex("GPU 2 .*PASS"),
                                       testing::EndsWith("0, 512 MiB\n1, 512 MiB\n2, 512 MiB\n")));
    EXPECT_EQ(json_of(folder / "run.json")["device"], "virtual");
    EXPECT_EQ(json_of(folder / "run.json")["workload"], "command");
    EXPECT_THAT(read_file(folder / "evidence/node0/gpus.txt"), HasSubstr("of 512"));
  }
}

TEST_F(VirtualCommand, WithAutoNothingVirtualReachesTheCommand) {
  setenv("CUDA_VISIBLE_DEVICES", "5", 1);
  folder = run({"healthy", "--nodes", "1", "--", "sh", "-c",
                "env; cat /proc/self/maps; echo visible $CUDA_VISIBLE_DEVICES"});
  EXPECT_THAT(log_of("node0"), AllOf(Not(HasSubstr("virtual-gpu")), Not(HasSubstr("TRITON")),
                                     HasSubstr("visible 5")));
  EXPECT_EQ(json_of(folder / "run.json")["device"], "own");
}

TEST_F(VirtualCommand, NvidiaSmiRefusesWhatItDoesNotModel) {
  attempt({"healthy", "--nodes", "1"},
          "nvidia-smi -L; nvidia-smi dmon || echo refused;"
          "nvidia-smi --query-gpu=memory.totl --format=csv || echo refused");
  EXPECT_THAT(log_of("node0"),
              AllOf(HasSubstr("GPU 1: Virtual A100 (UUID: GPU-"), HasSubstr("for help.\nrefused\n"),
                    HasSubstr("did you mean 'memory.total'?")));
}

TEST_F(VirtualCommand, AFlawShowsAfterTheJobsFirstStepsAndItsFixCures) {
  // Lines of settings can look like steps.
  const Result result = attempt({"ecc-error", "--gpus-per-node", "1", "--seed", "1"},
                                "seq -f 'epoch: %g' 20; " + training_script());
  ASSERT_TRUE(result.status.ok()) << result.err;
  const auto answer = json_of(folder / "answer.json");
  EXPECT_THAT(log_of(answer["culprit"]["node"]),
              AllOf(HasSubstr("step 1/30"), HasSubstr("uncorrectable ECC error")));
  EXPECT_GT(answer["command_profile"]["ranks"][1]["collectives"], 6);
  ASSERT_TRUE(train({"ecc-error", "--fix", "exclude-node"}).status.ok());
  EXPECT_EQ(outcome(), "completed");
}

TEST_F(VirtualCommand, GpusAreCutToTheJobsSizeAndASavedRunRemembersIt) {
  const Result result = train({"gpu-oom"});
  ASSERT_TRUE(result.status.ok()) << result.err;
  const std::string description = json_of(folder / "answer.json")["timeline"][0]["text"];
  EXPECT_THAT(description, ContainsRegex("given GPUs of [0-9.]+ MiB.* up to [0-9.]+ MiB"));
  const Result replay = rankdrill({"drill", folder, "--difficulty", "hard"},
                                  "diagnose\nmodel-too-large\njob\nskip\nreveal\n");
  EXPECT_THAT(replay.out, AllOf(HasSubstr(description.substr(0, 36)), ContainsRegex("cause +45")));
  ASSERT_TRUE(train({"gpu-oom", "--fix", "larger-gpus"}).status.ok());
  EXPECT_EQ(outcome(), "completed");
}

TEST_F(VirtualCommand, AJobThatNeverUsesItsGpusIsNotSaidToHaveMetTheFault) {
  EXPECT_EQ(attempt({"thermal-throttle"}, "true").status.code, 1);
  const auto refusal = [&](const char* scenario, const char* script) {
    const Result result = attempt({scenario}, script);
    EXPECT_EQ(result.status.code, 3);
    return result.err;
  };
  EXPECT_THAT(refusal("gpu-off-bus", "true"), HasSubstr("yours ran too few on GPU"));
  EXPECT_THAT(refusal("gpu-oom", "true"), HasSubstr("yours put nothing on them"));
  EXPECT_THAT(refusal("gpu-oom", "echo broken script; false"),
              AllOf(HasSubstr("with no fault put in"), HasSubstr("broken script")));
}

TEST_F(VirtualCommand, EverySurpriseDrillIsMeasuredSoThatMeasuringGivesNothingAway) {
  const std::string code(trim(rankdrill({"code", "wrong-master-port", "--seed", "1"}).out));
  const Strings job = {"--device", "virtual", "--", "true"};
  const auto opening = [&](Strings arguments) {
    arguments.insert(arguments.end(), job.begin(), job.end());
    return rankdrill(arguments, "quit\n").out;
  };
  EXPECT_THAT(opening({"drill", "--code", code}), HasSubstr("first steps with nothing wrong"));
  EXPECT_THAT(opening({"drill", "wrong-master-port"}), Not(HasSubstr("first steps")));
}

TEST_F(VirtualCommand, NoFlagIsPassedOver) {
  const auto expect = [](const Strings& arguments, int code, const std::string& words) {
    const Result result = rankdrill(arguments);
    EXPECT_EQ(result.status.code, code) << result.err;
    EXPECT_THAT(result.err, HasSubstr(words));
  };
  expect({"run", "ecc-error", "--", "true"}, 3, "needs the virtual GPU; use --device virtual");
  expect({"run", "healthy", "--python", "python3"}, 2, "is for your own job");
  expect({"run", "healthy", "--gpu-memory-mib", "8", "--", "true"}, 2, "with --device virtual");
  expect({"run", "healthy", "--nccl", "x", "--", "true"}, 2, "with --device virtual");
  expect({"run", "healthy", "--share-gpus", "--", "true"}, 2, "with --device gpu");
  expect({"run", "healthy", "--set", "gpu_memory_mib=8", "--", "true"}, 2, "would not reach");
  expect({"run", "healthy", "--python", temp / "none", "--", "true"}, 2, "there is no program");
  write_file(temp / "nvidia-smi", "#!/bin/sh\nexit 9", 0755);
  setenv("PATH", (temp.path().string() + ":" + own_environment()["PATH"]).c_str(), 1);
  expect({"run", "healthy", "--device", "gpu", "--", "true"}, 3, "no GPU is known to be free");
}

}  // namespace
}  // namespace rankdrill
