#include "runner/cluster/gpus.h"

#include "base/errors.h"
#include "runner/cluster/folders.h"
#include "runner/cluster/platform.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

// With a stand-in for nvidia-smi. Card 0 has a process, and card 2 has memory in use by one unseen.
class Cards : public CliTest {
 protected:
  Cards() {
    write_file(
        temp / "nvidia-smi",
        "#!/bin/sh\ncase $1 in\n"
        "*index*) printf '0, GPU-aa, 600\\n1, GPU-bb, 4\\n2, GPU-cc, 40000\\n3, GPU-dd, 300\\n';;\n"
        "*apps*) echo 'GPU-aa, 77';;\n"
        "*) echo \"A card, ${DRIVER:-580}\";;\nesac\n",
        0755);
    setenv("PATH", ((temp / "").string() + ":" + path_).c_str(), 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
  }
  ~Cards() override {
    setenv("PATH", path_.c_str(), 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("DRIVER");
  }

 private:
  std::string path_ = own_environment().at("PATH");
};

TEST_F(Cards, ThoseThatOthersUseAreLeftAlone) {
  EXPECT_THAT(free_cards(), ElementsAre("GPU-bb", "GPU-dd"));
}

TEST_F(Cards, OnlyTheVisibleOnesAreUsedAndInTheirOrder) {
  setenv("CUDA_VISIBLE_DEVICES", "GPU-d,0,1", 1);
  EXPECT_THAT(free_cards(), ElementsAre("GPU-dd", "GPU-bb"));
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  EXPECT_THROW(free_cards(), CannotRun);
}

TEST_F(Cards, ABusyOneIsNamedWithWhatToDo) {
  if (!fs::exists(libexec_folder() / "train-gpu")) GTEST_SKIP() << "this build has no gpu device";
  setenv("CUDA_VISIBLE_DEVICES", "2", 1);
  const Result result = rankdrill({"run", "healthy", "--device", "gpu"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("GPU 2 has 40000 MiB in use"), HasSubstr("--device virtual")));
}

TEST_F(Cards, AutoWaitsForTheCheckAndForAFreeCard) {
  EXPECT_THAT(choose_platform({}).text(),
              AllOf(HasSubstr("virtual GPU"), HasSubstr("--gpu-check")));
  record_gpu_check(GpuCheck::kPassed);
  EXPECT_EQ(gpu_check(), GpuCheck::kPassed);
  setenv("CUDA_VISIBLE_DEVICES", "0", 1);
  EXPECT_THAT(choose_platform({}).text(),
              AllOf(HasSubstr("virtual GPU"), HasSubstr("no real GPU is free")));
  setenv("DRIVER", "590", 1);
  EXPECT_EQ(gpu_check(), GpuCheck::kNotRun);
}

TEST_F(Cards, TheCheckPassesOnTheVirtualGpuWhichProvesNothingOfThem) {
  const Result result = rankdrill({"doctor", "--gpu-check", "--device", "virtual"});
  EXPECT_TRUE(result.status.ok()) << result.out << result.err;
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("21 kernels and products agree"), HasSubstr("21 passed, 0 failed")));
  EXPECT_EQ(gpu_check(), GpuCheck::kNotRun);
}

TEST_F(CliTest, AfterTheGpuCheckAutoUsesRealCardsWhereADrillCan) {
  if (gpu_check() == GpuCheck::kNoCards) GTEST_SKIP() << "there is no GPU";
  const Result result = rankdrill({"doctor", "--gpu-check"});
  ASSERT_TRUE(result.status.ok()) << result.out << result.err;
  EXPECT_EQ(json_of(run({"healthy"}) / "run.json")["device"], "gpu");
  EXPECT_EQ(json_of(run({"ecc-error"}) / "run.json")["device"], "virtual");
}

}  // namespace
}  // namespace rankdrill
