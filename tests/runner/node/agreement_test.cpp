// Whatever state a node is in, each form of nvidia-smi, gpu-summary and NVML say the same of it.
#include <dlfcn.h>
#include <re2/re2.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <thread>

#include "base/random.h"
#include "runner/node/nvidia_smi/gpu_summary.h"
#include "runner/node/nvidia_smi/nvidia_smi.h"
#include "sim/hardware/readings.h"
#include "tests/runner/node/bare_node.h"

namespace rankdrill {
namespace {

using Answers = std::map<std::string, std::string>;

// It has no hung GPU, since each look at one takes 0.7 s. A test of its own has one.
vgpu::NodeState random_node_state(Random& random) {
  using enum vgpu::Flaw;
  const auto one_in = [&](int chances) { return random.between(1, chances) == 1; };
  vgpu::NodeState node;
  node.driver_cuda_version = random.pick<int>({12040, 13000});
  node.count = random.between(1, 3);
  node.fabric = random.pick<vgpu::Fabric>(
      {vgpu::Fabric::kEthernet, vgpu::Fabric::kInfiniBand, vgpu::Fabric::kRoce});
  node.driver = {.is_loaded = !one_in(12), .has_upgraded_libraries = one_in(3)};
  node.driver.has_upgraded_module = node.driver.has_upgraded_libraries && !one_in(3);
  for (vgpu::GpuState& gpu : node.gpus) {
    gpu.condition = {
        .flaw = random.pick<vgpu::Flaw>({kNone, kMemoryCell, kBusLink, kArithmetic, kNvLink}),
        .clock_percent = one_in(3) ? random.between(5, 99) : 100,
        .corrected_errors = one_in(3) ? random.between(1, 40) : 0,
        .power_limit_watts = one_in(2) ? random.between(100, 400) : 400,
        .failing_nvlink = random.between(0, vgpu::kNvLinksPerGpu - 1),
        .pcie = {random.between(1, 4), 1 << random.between(0, 4)}};
    gpu.times_shown = random.between(0, 2);
    gpu.remapped_rows = random.between(0, 2);
    if (one_in(2)) gpu.holdings[0] = {getpid(), std::int64_t{random.between(0, 9000)} << 20U};
  }
  return node;
}

// The groups of `pattern`'s first match in `text`, under these names.
Answers groups_in(const std::string& text, const std::string& pattern, const Strings& names) {
  const RE2 expression(pattern);
  std::vector<re2::StringPiece> groups(names.size() + 1);
  if (!expression.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(),
                        static_cast<int>(groups.size())))
    return {{"no match for " + pattern, text}};
  Answers found;
  for (std::size_t i = 0; i < names.size(); ++i) found[names[i]] = std::string(groups[i + 1]);
  return found;
}

class Agreement : public BareNode {
 protected:
  // The library is loaded from a copy, so that each test's maps that test's node.
  Agreement() {
    boot(on_ethernet(1));
    setenv(node_path::kRootVariable, root.path().c_str(), 1);
    fs::copy_file(libexec_folder() / kDriverFolder / "libnvidia-ml.so.1", root / "nvml.so");
    library_ = dlopen((root / "nvml.so").c_str(), RTLD_NOW);
  }
  ~Agreement() override { unsetenv(node_path::kRootVariable); }

  template <class... Arguments>
  int nvml(const std::string& name, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, ("nvml" + name).c_str()))(
        arguments...);
  }

  template <class T = unsigned, class... Arguments>
  T ask(const std::string& name, Arguments... arguments) const {
    T value{};
    EXPECT_EQ(nvml("DeviceGet" + name, arguments..., &value), 0) << name;
    return value;
  }

  std::string printed(const std::string& arguments, int* status = nullptr,
                      decltype(smi::nvidia_smi)* tool = smi::nvidia_smi) const {
    testing::internal::CaptureStdout();
    const int exit = tool(*node, split_words(arguments));
    if (status != nullptr) *status = exit;
    return testing::internal::GetCapturedStdout();
  }
  std::string summary() const { return printed("", nullptr, smi::gpu_summary); }

  // By the names of --query-gpu.
  Answers nvmls_answers(void* gpu) const {
    using std::to_string;
    const auto watts = [&](const char* name) {
      return fmt::format("{:.2f}", ask(name, gpu) / 1000.0);
    };
    const auto errors = [&](int kind, int since) {
      return to_string(ask<std::uint64_t>("TotalEccErrors", gpu, kind, since));
    };
    const auto reasons = ask<std::uint64_t>("CurrentClocksEventReasons", gpu);
    const auto reason = [&](unsigned bit) {
      return (reasons & bit) != 0 ? "Active" : "Not Active";
    };
    std::array<unsigned, 4> rows{};
    EXPECT_EQ(nvml("DeviceGetRemappedRows", gpu, rows.data(), &rows[1], &rows[2], &rows[3]), 0);
    std::array<char, 80> driver{};
    nvml("SystemGetDriverVersion", driver.data(), 80U);
    return {
        {"driver_version", driver.data()},
        {"memory.used", to_string(ask<std::array<std::uint64_t, 3>>("MemoryInfo", gpu)[2] >> 20U)},
        {"utilization.gpu", to_string(ask<std::array<unsigned, 2>>("UtilizationRates", gpu)[0])},
        {"clocks.sm", to_string(ask("ClockInfo", gpu, 1))},
        {"temperature.gpu", to_string(ask("Temperature", gpu, 0))},
        {"power.draw", watts("PowerUsage")},
        {"power.limit", watts("PowerManagementLimit")},
        {"clocks_event_reasons.sw_power_cap", reason(0x4)},
        {"clocks_throttle_reasons.sw_thermal_slowdown", reason(0x20)},
        {"pcie.link.gen.current", to_string(ask("CurrPcieLinkGeneration", gpu))},
        {"pcie.link.width.current", to_string(ask("CurrPcieLinkWidth", gpu))},
        {"pcie.link.width.max", to_string(ask("MaxPcieLinkWidth", gpu))},
        {"ecc.errors.corrected.volatile.total", errors(0, 0)},
        {"ecc.errors.uncorrected.volatile.total", errors(1, 0)},
        {"ecc.errors.uncorrected.aggregate.total", errors(1, 1)},
        {"remapped_rows.correctable", to_string(rows[0])},
        {"remapped_rows.uncorrectable", to_string(rows[1])},
        {"remapped_rows.pending", rows[2] != 0 ? "Yes" : "No"}};
  }

  void expect_sensors_agree(int index, void* gpu) const {
    using testing::IsSubsetOf;
    const Answers truth = nvmls_answers(gpu);
    const std::string id = fmt::format("-i {} ", index);
    for (const auto& [field, value] : truth)
      EXPECT_EQ(printed(fmt::format("{} --format=csv,noheader,nounits --query-gpu={}", id, field)),
                value + "\n")
          << field;

    Answers table = groups_in(
        printed(id), R"(Off \| +(\d+) \|\n\| N/A +(\d+)C .* / +(\d+)W \| +(\d+)MiB .* (\d+)%)",
        {"ecc.errors.uncorrected.volatile.total", "temperature.gpu", "power.limit", "memory.used",
         "utilization.gpu"});
    table["power.limit"] += ".00";
    EXPECT_THAT(table, IsSubsetOf(truth));

    EXPECT_THAT(
        groups_in(
            printed(id + "-q"),
            R"((?s)Generation.*?Current +: (\d).*?Width.*?Current +: (\d+)x.*?SW Power Cap +: ([\w ]+))"
            R"(.*?DRAM Uncorrectable +: (\d+).*?Uncorrectable Error +: (\d+)\s+Pending +: (\w+))"
            R"(.*?Current Temp +: (\d+) C.*?Draw +: (\S+) W.*? SM +: (\d+) MHz)",
            {"pcie.link.gen.current", "pcie.link.width.current",
             "clocks_event_reasons.sw_power_cap", "ecc.errors.uncorrected.volatile.total",
             "remapped_rows.uncorrectable", "remapped_rows.pending", "temperature.gpu",
             "power.draw", "clocks.sm"}),
        IsSubsetOf(truth));

    const bool is_hot = truth.at("clocks_throttle_reasons.sw_thermal_slowdown") == "Active";
    const bool is_capped = truth.at("clocks_event_reasons.sw_power_cap") == "Active";
    const std::string line = fmt::format(
        R"(GPU {} .* (\d+) MHz  (\d+) C  slowdown: {}  ECC: (\d+) corrected, (\d+) unc)", index,
        is_hot      ? "thermal"
        : is_capped ? "power"
                    : "none");
    EXPECT_THAT(groups_in(summary(), line,
                          {"clocks.sm", "temperature.gpu", "ecc.errors.corrected.volatile.total",
                           "ecc.errors.uncorrected.volatile.total"}),
                IsSubsetOf(truth));
    EXPECT_EQ(is_hot || is_capped, truth.at("clocks.sm") != "1410");
    EXPECT_EQ(is_hot, std::stoi(truth.at("temperature.gpu")) > vgpu::kSlowdownCelsius);
    EXPECT_LE(std::stod(truth.at("power.draw")), std::stod(truth.at("power.limit")));
  }

  void expect_links_agree(int index, void* gpu) const {
    const std::string status = printed(fmt::format("nvlink -s -i {}", index));
    const std::string errors = printed(fmt::format("nvlink -e -i {}", index));
    int is_up = 0;
    ASSERT_EQ(nvml("DeviceGetNvLinkState", gpu, 0, &is_up) != 0, status.empty());
    for (int link = 0; link < vgpu::kNvLinksPerGpu && !status.empty(); ++link) {
      EXPECT_THAT(status,
                  HasSubstr(fmt::format("Link {}: {}", link,
                                        ask("NvLinkState", gpu, link) != 0 ? "25" : "<inactive>")));
      EXPECT_THAT(errors,
                  HasSubstr(fmt::format("Link {}: CRC Errors: {}\n", link,
                                        ask<std::uint64_t>("NvLinkErrorCounter", gpu, link, 2))));
    }
  }

  void expect_agreement() const {
    int status = 0;
    const std::string list = printed("-L", &status);
    const int started = nvml("Init_v2");
    // For a driver that is absent or mismatched, nvidia-smi exits with NVML's own code.
    EXPECT_EQ(summary().find("cannot be asked") != std::string::npos, started != 0);
    if (started != 0) {
      EXPECT_EQ(status, started);
      return;
    }
    for (int index = 0; index < node->count; ++index) {
      void* gpu = nullptr;
      const bool is_there = nvml("DeviceGetHandleByIndex_v2", index, &gpu) == 0;
      EXPECT_THAT(list, HasSubstr(is_there ? fmt::format("GPU {}: ", index)
                                           : fmt::format("handle for GPU{}: ", index)));
      EXPECT_EQ(RE2::PartialMatch(summary(), fmt::format("GPU {} .* no answer", index)), !is_there);
      if (!is_there) continue;
      expect_sensors_agree(index, gpu);
      expect_links_agree(index, gpu);
    }
  }

 private:
  void* library_;
};

TEST_F(Agreement, HoldsForAnyState) {
  for (int seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, "node");
    *node = random_node_state(random);
    expect_agreement();
  }
}

TEST_F(Agreement, HoldsForABusyGpuWhichDrawsWhatItsLimitAllows) {
  hold(0);
  node->gpus[0].condition.power_limit_watts = 193;
  // Each addition fills any sampling period.
  const auto work = [&] { std::atomic_ref(node->gpus[0].busy_ns) += 10'000'000'000; };
  const std::jthread kernels([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(Milliseconds(1))) work();
  });
  ASSERT_EQ(nvml("Init_v2"), 0);
  work();
  EXPECT_THAT(nvmls_answers(ask<void*>("HandleByIndex_v2", 0)),
              testing::IsSupersetOf(Answers{{"utilization.gpu", "100"}, {"power.draw", "193.00"}}));
  EXPECT_EQ(sh("nvidia-smi --format=csv,noheader --query-gpu=utilization.gpu,power.draw"),
            "100 %, 193.00 W\nexit 0");
}

TEST_F(Agreement, HoldsForAGpuWhoseFirmwareHangs) {
  show(0, vgpu::Flaw::kFirmwareHang);
  ASSERT_EQ(nvml("Init_v2"), 0);
  void* const gpu = ask<void*>("HandleByIndex_v2", 0);
  int celsius = 0;
  EXPECT_EQ(nvml("DeviceGetTemperature", gpu, 0, &celsius), 16);  // NVML_ERROR_RESET_REQUIRED
  EXPECT_EQ((ask<std::array<std::uint64_t, 3>>("MemoryInfo", gpu)[2]), 0);
  EXPECT_EQ(printed("--format=csv,noheader --query-gpu=temperature.gpu,memory.used"),
            "[GPU requires reset], 0 MiB\n");
  EXPECT_THAT(summary(), HasSubstr("0 B of 80.00 GiB  its sensors cannot be read"));
}

}  // namespace
}  // namespace rankdrill
