// What each level of dcgmi diag finds, for each thing that can be wrong with a GPU or its driver.
#include <fmt/format.h>

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/runner/node/bare_node.h"

namespace rankdrill {
namespace {

class Dcgmi : public BareNode {
 protected:
  void SetUp() override {
    vgpu::NodeState state = on_infiniband();
    for (vgpu::GpuState& gpu : state.gpus) gpu.capacity = 8 << 20;
    boot(state);
    fs::create_symlink(libexec_folder() / "node-test", at(node_path::kTools) / "dcgmi");
  }

  // With each message's rows joined again.
  std::string diag(const std::string& flags) const {
    std::string text;
    for (const std::string& line : split_lines(sh("dcgmi diag " + flags))) {
      const bool is_row = line.starts_with("| ");
      const std::string name(is_row ? trim(line.substr(2, 25)) : "");
      text += is_row ? (name.empty() ? "" : "\n" + name + " ") + line.substr(30, 45) : "\n" + line;
    }
    return text;
  }
};

struct SickGpu {
  std::string name;
  std::function<void(vgpu::NodeState&)> spoil;
  int level;  // The lowest that finds it.
  std::string message;
  int status = 226;
};

void PrintTo(const SickGpu& fault, std::ostream* out) { *out << fault.name; }

std::vector<SickGpu> sick_gpus() {
  using enum vgpu::Flaw;
  using vgpu::NodeState;
  const auto shown = [](vgpu::Flaw flaw) {
    return [flaw](NodeState& node) {
      node.gpus[1].condition.flaw = flaw;
      node.gpus[1].times_shown = 1;
    };
  };
  // As after a reset, or before any job has run.
  const auto hidden = [](vgpu::Flaw flaw, int after) {
    return [=](NodeState& node) {
      node.gpus[1].condition = {.flaw = flaw, .healthy_collectives = after};
    };
  };
  const auto with = [](const vgpu::GpuCondition& condition) {
    return [condition](NodeState& node) { node.gpus[1].condition = condition; };
  };
  return {
      {"Mismatch", [](NodeState& node) { node.driver.has_upgraded_libraries = true; }, 1,
       "Driver/library version mismatch"},
      {"NoDriver", [](NodeState& node) { node.driver.is_loaded = false; }, 1, "Driver Not Loaded"},
      {"OldDriver", [](NodeState& node) { node.driver_cuda_version = 12'040; }, 1,
       "CUDA driver version is insufficient"},
      {"NoFabricManager",
       [](NodeState& node) { node.driver.fabric_manager = vgpu::DriverState::kStopped; }, 1,
       "Ensure that the FabricManager is running"},
      {"EccError", shown(kMemoryCell), 1, "GPU 1 had memory errors and row remappings are pending"},
      {"OffTheBus", shown(kBusLink), 1, "GPU 1 has fallen off the bus", 205},
      {"Hung", shown(kFirmwareHang), 1, "GPU 1 requires a reset"},
      {"NvLinkDown", shown(kNvLink), 1, "GPU 1's NvLink link 0 is currently down"},
      {"HiddenBadCell", hidden(kMemoryCell, 20), 2, "uncorrectable ECC error encountered"},
      {"NarrowPcie", with({.pcie = {.lanes = 2}}), 2, "GPU 1 is running at PCI link width 2X"},
      {"OldPcie", with({.pcie = {.generation = 1}}), 2,
       "GPU 1 is running at PCI link generation 1"},
      {"HeldByAJob",
       [](NodeState& node) {
         node.gpus[1].holdings[0] = {getpid(), 5 << 20};
       },
       2, "Couldn't allocate at least 75.0% of GPU memory on GPU 1"},
      {"HiddenBusFault", hidden(kBusLink, 100), 3, "GPU 1 has fallen off the bus", 205},
      {"HiddenHang", hidden(kFirmwareHang, 100), 3, "GPU 1 requires a reset"},
      {"HiddenNvLinkFault", hidden(kNvLink, 20), 3, "GPU 1's NvLink link 0 is currently down"},
      {"AlwaysMiscomputes", shown(kArithmetic), 3, "Found 200 faulty memory elements on GPU 1",
       205},
      {"Hot", with({.clock_percent = 40}), 3, "Max stress level of 7800.0 did not reach"},
      {"PowerCapped", with({.power_limit_watts = 150}), 3,
       "Enforced power limit on GPU 1 set to 150"},
  };
}

class DcgmiFinds : public Dcgmi, public testing::WithParamInterface<SickGpu> {};

TEST_P(DcgmiFinds, TheFaultAtItsLevelAndNoSooner) {
  const SickGpu& fault = GetParam();
  fault.spoil(*node);
  const auto at_level = [&](int level) {
    return diag(fmt::format("-r {} -p diagnostic.test_duration=40", level));
  };
  if (fault.level > 1) {
    EXPECT_THAT(at_level(fault.level - 1), testing::EndsWith("exit 0"));
  }
  const std::string output = at_level(fault.level);
  EXPECT_THAT(output, HasSubstr(fault.message));
  EXPECT_THAT(output, testing::EndsWith(fmt::format("exit {}", fault.status)));
  const bool is_of_one_gpu = node->gpus[1].times_shown > 0 || fault.level > 1;
  EXPECT_EQ(output.find("GPU0: Fail") == std::string::npos, is_of_one_gpu) << output;
}

INSTANTIATE_TEST_SUITE_P(Dcgmi, DcgmiFinds, testing::ValuesIn(sick_gpus()),
                         testing::PrintToStringParamName());

TEST_F(Dcgmi, AHealthyNodePassesWithOldCorrectedErrors) {
  node->gpus[0].condition.corrected_errors = 12;
  const std::string output = diag("-r 3");
  EXPECT_THAT(output, HasSubstr("\ntargeted_power Pass"));
  EXPECT_THAT(output, testing::Not(testing::ContainsRegex("Fail|Skip|Warning")));
  EXPECT_THAT(output, testing::EndsWith("exit 0"));
}

TEST_F(Dcgmi, ARareErrorPassesAShortTestAndFailsALongOne) {
  show(1, vgpu::Flaw::kArithmetic);
  node->gpus[1].condition.products_per_error = 400;
  EXPECT_THAT(diag("-r diagnostic -i 1 -p diagnostic.test_duration=30"),
              testing::EndsWith("exit 0"));
  EXPECT_THAT(diag("-r diagnostic -i 1"), HasSubstr("Found 2 faulty memory elements on GPU 1"));
}

TEST_F(Dcgmi, DiscoveryAgreesWithNvidiaSmi) {
  show(0, vgpu::Flaw::kBusLink);
  const std::string listed = sh("dcgmi discovery -l");
  EXPECT_THAT(listed, HasSubstr("1 GPU found"));
  const std::string uuid =
      split_lines(sh("nvidia-smi -i 1 --query-gpu=uuid --format=csv,noheader 2>&-")).at(0);
  EXPECT_THAT(listed, HasSubstr("Device UUID: " + uuid));
}

TEST_F(Dcgmi, RefusesBadInputAndASecondDiagnostic) {
  EXPECT_THAT(diag("-r 4"), HasSubstr("there is no level '4' here"));
  EXPECT_THAT(diag("-r pci"), HasSubstr("did you mean 'pcie'"));
  EXPECT_THAT(diag("-i 2"), testing::EndsWith("exit 2"));
  EXPECT_THAT(diag("-j"), testing::EndsWith("exit 2"));
  EXPECT_THAT(sh("dcgmi health"), HasSubstr("unknown subsystem 'health'"));
  EXPECT_THAT(sh(R"(/usr/bin/flock "$NODE_ROOT/run/dcgmi.lock" dcgmi diag)"),
              HasSubstr("already running"));
}

}  // namespace
}  // namespace rankdrill
