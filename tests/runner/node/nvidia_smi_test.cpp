#include "runner/node/nvidia_smi/fields.h"
#include "tests/runner/node/bare_node.h"

namespace rankdrill {
namespace {

using testing::EndsWith;
using NvidiaSmi = BareNode;

TEST_F(NvidiaSmi, TheTableHasTheRealOnesColumnsAndSaysThatItIsModelled) {
  boot(on_ethernet(1));
  node->gpus[0].condition.power_limit_watts = 250;
  const Strings lines = split_lines(sh("nvidia-smi"));
  EXPECT_THAT(lines.at(0), EndsWith("(modelled by rankdrill)"));
  EXPECT_THAT(Strings(lines.begin() + 8, lines.begin() + 11),
              ElementsAre("|   0  Virtual A100                   On  |   000000A1:10:00.0 Off |    "
                          "                0 |",
                          "| N/A   33C    P0             55W /  250W |       0MiB /  81920MiB |    "
                          "  0%      Default |",
                          "|                                         |                        |    "
                          "         Disabled |"));
  hold(0);
  for (const std::string& line : split_lines(sh("nvidia-smi"))) {
    EXPECT_TRUE(line.size() == 91 || !(line.starts_with('|') || line.starts_with('+'))) << line;
  }
}

TEST_F(NvidiaSmi, WhatScriptsParseHasNothingElseInIt) {
  boot(on_ethernet(3));
  EXPECT_EQ(sh("nvidia-smi -i 1 -L"),
            fmt::format("GPU 1: Virtual A100 (UUID: {})\nexit 0", vgpu::uuid_text(1)));
  EXPECT_EQ(sh("nvidia-smi --query-gpu 'index, clocks.sm,fan.speed' --format=csv --id=2"),
            "index, clocks.current.sm [MHz], fan.speed [%]\n2, 1410 MHz, [N/A]\nexit 0");
  for (const std::string& id :
       Strings{"2", "000000A1:12:00.0", "00a1:12:00.0", vgpu::uuid_text(2)}) {
    EXPECT_EQ(
        sh("nvidia-smi --query-gpu=index,power.limit --format=csv,noheader,nounits -i 0," + id),
        "0, 400.00\n2, 400.00\nexit 0");
  }
  hold(1);
  EXPECT_EQ(
      sh("nvidia-smi --query-compute-apps=gpu_bus_id,pid,used_memory --format=csv"),
      fmt::format("gpu_bus_id, pid, used_gpu_memory [MiB]\n000000A1:11:00.0, {}, 3 MiB\nexit 0",
                  getpid()));
}

TEST_F(NvidiaSmi, EveryFieldAndSectionCanBeAskedFor) {
  boot(on_ethernet(1));
  std::string names = "index";
  for (const smi::Field& field : smi::gpu_fields()) {
    for (const std::string& name : field.names) {
      EXPECT_EQ(smi::find_field(name), &field) << name;
      names += "," + name;
    }
  }
  EXPECT_THAT(sh("nvidia-smi --format=csv --query-gpu=" + names), EndsWith("exit 0"));
  EXPECT_THAT(sh("nvidia-smi -q"), AllOf(ContainsRegex("Link Width\n +Max +: 16x"),
                                         HasSubstr("rankdrill"), EndsWith("exit 0")));
  EXPECT_THAT(
      sh("nvidia-smi -q -d power,CLOCK"),
      AllOf(HasSubstr("Current Power Limit"), HasSubstr("Max Clocks"), Not(HasSubstr("ECC"))));
}

TEST_F(NvidiaSmi, WhatItLacksIsAnErrorWithTheRealExitCode) {
  boot(on_ethernet(2));
  for (const char* arguments : {"--bogus", "dmon", "-i", "-L -q", "-L=1", "-d ECC", "-q -d VOLTAGE",
                                "-l 0", "-r -l 1", "topo -p2p r", "nvlink -i 0", "nvlink -s -l 12",
                                "--format=csv", "--query-gpu=index --format=xml", "--query-gpu=pid",
                                "--query-compute-apps=index", "-pl high", "-pl nan", "-pm 7"})
    EXPECT_THAT(sh(std::string("nvidia-smi ") + arguments), EndsWith("exit 2")) << arguments;
  EXPECT_EQ(sh("nvidia-smi -i 2"), "No devices were found\nexit 6");
  EXPECT_THAT(sh("nvidia-smi -h"),
              AllOf(HasSubstr("modelled"), HasSubstr("--gpu-reset"), EndsWith("exit 0")));
}

TEST_F(NvidiaSmi, SetsAPowerLimitWithinItsRange) {
  boot(on_ethernet(2));
  EXPECT_THAT(sh("sudo nvidia-smi -i 1 -pl 150"),
              EndsWith("was set to 150.00 W from 400.00 W.\nAll done.\nexit 0"));
  EXPECT_THAT(sh("nvidia-smi -pl 700"),
              AllOf(HasSubstr("between 100.00 W and 400.00 W"), EndsWith("exit 2")));
  EXPECT_EQ(node->gpus[0].condition.power_limit_watts, 400);
  EXPECT_EQ(node->gpus[1].condition.power_limit_watts, 150);
}

TEST_F(NvidiaSmi, AResetRemapsABadRowOnceTheGpuIsFree) {
  boot(on_ethernet(2));
  show(0, vgpu::Flaw::kMemoryCell);
  const std::string query =
      "nvidia-smi -i 0 --format=csv,noheader "
      "--query-gpu=remapped_rows.uncorrectable,remapped_rows.pending,"
      "ecc.errors.uncorrected.volatile.total,ecc.errors.uncorrected.aggregate.total";
  hold(0);
  EXPECT_THAT(sh("nvidia-smi -r"),
              AllOf(HasSubstr("10:00.0: In use by another client"), EndsWith("exit 255")));
  EXPECT_THAT(sh("nvidia-smi --gpu-reset -i 1"), EndsWith("exit 0"));
  EXPECT_EQ(sh(query), "1, Yes, 1, 1\nexit 0");
  release(0);
  EXPECT_THAT(sh("nvidia-smi -r; nvidia-smi -r"), HasSubstr("10:00.0 was successfully reset."));
  EXPECT_EQ(sh(query), "1, No, 0, 1\nexit 0");
  EXPECT_EQ(node->gpus[0].condition.flaw, vgpu::Flaw::kNone);
}

TEST_F(NvidiaSmi, AGpuThatIsOffTheBusIsReportedAndCannotBeReset) {
  boot(on_ethernet(2));
  show(0, vgpu::Flaw::kBusLink);
  const std::string lost =
      "Unable to determine the device handle for GPU0: 00A1:10:00.0: Unknown Error\n";
  EXPECT_EQ(sh("nvidia-smi --query-gpu=index --format=csv,noheader"), lost + "1\nexit 0");
  EXPECT_EQ(sh("nvidia-smi -i 0"), lost + "No devices were found\nexit 6");
  EXPECT_THAT(sh("nvidia-smi -r"), EndsWith("exit 255"));
  EXPECT_TRUE(vgpu::is_lost(node->gpus[0]));
}

TEST_F(NvidiaSmi, AGpuWhoseFirmwareHangsStallsItAndThenShowsErrors) {
  boot(on_ethernet(2));
  show(1, vgpu::Flaw::kFirmwareHang);
  const Clock::time_point start = Clock::now();
  EXPECT_THAT(sh("nvidia-smi"), AllOf(HasSubstr("|ERR!  ERR! ERR!"), HasSubstr("33C")));
  EXPECT_GE(seconds_since(start), 0.7);
  EXPECT_THAT(sh("nvidia-smi -i 0"), Not(HasSubstr("ERR!")));
  EXPECT_THAT(sh("nvidia-smi -r -i 1 && nvidia-smi"),
              AllOf(Not(HasSubstr("ERR!")), EndsWith("exit 0")));
}

TEST_F(NvidiaSmi, ShowsNvLinkAndAdaptersOnlyOnAFabric) {
  boot(on_infiniband());
  EXPECT_THAT(sh("nvidia-smi topo -m"),
              AllOf(HasSubstr("GPU0\t X \tNV12\tPIX\t"), HasSubstr("NIC0: mlx5_0")));
  node->gpus[1].condition.failing_nvlink = 4;
  show(1, vgpu::Flaw::kNvLink);
  EXPECT_THAT(sh("nvidia-smi nvlink -s -i 1"),
              HasSubstr("Link 3: 25 GB/s\n\t Link 4: <inactive>\n"));
  EXPECT_THAT(sh("nvidia-smi topo -m"), HasSubstr("GPU0\t X \tNV11\t"));
  *node = on_ethernet(2);
  EXPECT_THAT(sh("nvidia-smi topo -m"),
              AllOf(HasSubstr("GPU0\t X \tPHB\t0-"), Not(HasSubstr("NIC"))));
  EXPECT_EQ(sh("nvidia-smi nvlink -s"), "exit 0");
}

TEST_F(NvidiaSmi, GivesThePcieLinkThatSysGives) {
  vgpu::NodeState state = on_infiniband();
  state.gpus[1].condition.pcie = {.generation = 3, .lanes = 4};
  boot(state);
  const fs::path device = sys() / "class/pci_bus/00a1:11/../../00a1:11:00.0";
  EXPECT_EQ(read_file(device / "current_link_speed") + read_file(device / "current_link_width"),
            "8.0 GT/s PCIe\n4\n");
  EXPECT_EQ(sh("nvidia-smi --format=csv,noheader "
               "--query-gpu=pcie.link.gen.current,pcie.link.width.current"),
            "4, 16\n3, 4\nexit 0");
}

}  // namespace
}  // namespace rankdrill
