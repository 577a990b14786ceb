// examples/ddp.py under the real torchrun, on the CPU.
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

struct TorchCase {
  std::string scenario, seed, cluster;
  std::string words;  // PyTorch's own, in one form or another, as an extended regular expression.
  bool words_decide = true;  // Or another cause prints the same.
};

class Torchrun : public CliTest, public testing::WithParamInterface<TorchCase> {
 protected:
  void SetUp() override {
    const Strings sample = {"healthy", "port-in-use", "missing-data", "rank-segfault"};
    if (std::getenv("RANKDRILL_THOROUGH") == nullptr &&
        std::ranges::count(sample, GetParam().scenario) == 0)
      GTEST_SKIP() << "runs only with tools/test --thorough";
    if (!find_program("torchrun")) {
      ASSERT_EQ(std::getenv("CI"), nullptr) << "CI is to install PyTorch";
      GTEST_SKIP() << "there is no torchrun";
    }
    // Debian 12's cannot parse these two flags' defaults. There is no local rank 9.
    setenv("PET_REDIRECTS", "9:1", 1);
    setenv("PET_TEE", "9:1", 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
  }
};

TEST_P(Torchrun, ReproducesInPyTorchsOwnWordsAndIsTriaged) {
  const TorchCase& each = GetParam();
  const fs::path folder = run({each.scenario,
                               "--seed",
                               each.seed,
                               "--cluster",
                               each.cluster,
                               "--gpus-per-node",
                               "1",
                               "--",
                               "torchrun",
                               "--nnodes",
                               "{nodes}",
                               "--node_rank",
                               "{node_rank}",
                               "--master_addr",
                               "{master_addr}",
                               "--master_port",
                               "{master_port}",
                               "--monitor_interval",
                               "0.1",
                               "--rdzv_conf",
                               "timeout=10",
                               std::string(RANKDRILL_SOURCE_DIR) + "/examples/ddp.py",
                               "--timeout",
                               "10",
                               "--step-seconds",
                               "0.1"});
  EXPECT_THAT(
      read_file(folder / "logs/node0/command.log") + read_file(folder / "logs/node1/command.log"),
      testing::ContainsRegex(each.words));

  EXPECT_EQ(causes_in({folder}).front(), each.scenario);
  const Strings by_pytorch =
      causes_in({folder / "logs/node0/command.log", folder / "logs/node1/command.log"});
  if (each.words_decide) {
    EXPECT_EQ(by_pytorch.front(), each.scenario);
  } else {
    EXPECT_THAT(by_pytorch, testing::Contains(each.scenario));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Fault, Torchrun,
    testing::Values(TorchCase{"healthy", "1", "loopback", "step 40/40"},
                    TorchCase{"port-in-use", "2", "loopback", "ddress already in use"},
                    TorchCase{"wrong-master-port", "2", "loopback", "[Tt]imed out", false},
                    TorchCase{"firewall-master-port", "2", "sandbox", "[Tt]imed out", false},
                    TorchCase{"firewall-data-ports", "4", "loopback", "Connection refused", false},
                    TorchCase{"wrong-interface", "1", "sandbox", "Unable to find address for: ib0"},
                    TorchCase{"open-file-limit", "2", "sandbox", "Too many open files"},
                    TorchCase{"missing-data", "1", "sandbox", "FileNotFoundError"},
                    TorchCase{"disk-full", "1", "sandbox", "No space left on device"},
                    TorchCase{"rank-segfault", "1", "loopback", "SIGSEGV"},
                    TorchCase{"time-limit", "1", "sandbox", "got signal: 15"}),
    [](const auto& info) {
      std::string name = info.param.scenario;
      std::ranges::replace(name, '-', '_');
      return name;
    });

}  // namespace
}  // namespace rankdrill
