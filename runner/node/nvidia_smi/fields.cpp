#include "runner/node/nvidia_smi/fields.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <initializer_list>
#include <stdexcept>
#include <utility>

#include "base/clock.h"

namespace rankdrill::smi {
namespace {

using Fields = std::vector<Field>;
using Reader = std::function<std::string(const Gpu&)>;

Reader always(std::string text) {
  return [text = std::move(text)](const Gpu& /*gpu*/) { return text; };
}
Reader always(int number) { return always(std::to_string(number)); }

Reader number(std::function<std::int64_t(const Gpu&)> read) {
  return [read = std::move(read)](const Gpu& gpu) { return std::to_string(read(gpu)); };
}

Reader reading(int vgpu::Readings::*member) {
  return number([member](const Gpu& gpu) { return gpu.readings().*member; });
}

std::string watts_text(double watts) { return fmt::format("{:.2f}", watts); }

std::string query_time(const Gpu& /*gpu*/) {
  const std::int64_t now = epoch_ms();
  return fmt::format("{:%Y/%m/%d %H:%M:%S}.{:03}", fmt::localtime(now / 1000), now % 1000);
}

// The analyzer loses track of a std::function that is built inside a list.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
Fields identity_fields() {
  return {
      {{"timestamp"}, "", query_time},
      {{"driver_version"}, "", [](const Gpu& gpu) { return vgpu::module_release(gpu.node); }},
      {{"count"}, "", number([](const Gpu& gpu) { return gpu.node.count; })},
      {{"index"}, "", number(&Gpu::index)},
      {{"name", "gpu_name"}, "", always(vgpu::kGpuName)},
      {{"uuid", "gpu_uuid"}, "", [](const Gpu& gpu) { return vgpu::uuid_text(gpu.index); }},
      {{"serial", "gpu_serial"}, "", always(kNotApplicable)},
      {{"vbios_version"}, "", always(kNotApplicable)},
      {{"compute_cap"}, "", always(fmt::format("{}.{}", vgpu::kComputeMajor, vgpu::kComputeMinor))},
      {{"compute_mode"}, "", always("Default")},
      {{"persistence_mode"}, "", always("Enabled")},
      {{"display_active"}, "", always("Disabled")},
      {{"mig.mode.current"}, "", always("Disabled")},
      {{"mig.mode.pending"}, "", always("Disabled")},
      {{"gsp.mode.current"}, "", always("Enabled")},
      // Only GPUs from Hopper on register with the fabric manager.
      {{"fabric.state"}, "", always(kNotApplicable)},
      {{"fabric.status"}, "", always(kNotApplicable)},
      {{"gpu_recovery_action"},
       "",
       [](const Gpu& gpu) { return vgpu::needs_reset(gpu.state()) ? "Reset" : "None"; }},
  };
}

Fields pci_fields() {
  constexpr vgpu::PcieLink kBest;
  return {
      {{"pci.bus_id", "gpu_bus_id"}, "", &Gpu::bus_id},
      {{"pci.domain"}, "", always(fmt::format("0x{:04X}", vgpu::kPciDomain))},
      {{"pci.bus"},
       "",
       [](const Gpu& gpu) { return fmt::format("0x{:02X}", vgpu::kFirstPciBus + gpu.index); }},
      {{"pci.device"}, "", always("0x00")},
      {{"pci.device_id"}, "", always(fmt::format("0x{:08X}", vgpu::kGpuDeviceId))},
      {{"pcie.link.gen.current", "pcie.link.gen.gpucurrent"}, "", number([](const Gpu& gpu) {
         return gpu.state().condition.pcie.generation;
       })},
      {{"pcie.link.gen.max", "pcie.link.gen.gpumax", "pcie.link.gen.hostmax"},
       "",
       always(kBest.generation)},
      {{"pcie.link.width.current"}, "", number([](const Gpu& gpu) {
         return gpu.state().condition.pcie.lanes;
       })},
      {{"pcie.link.width.max"}, "", always(kBest.lanes)},
  };
}

Fields use_fields() {
  const auto mib = [](std::int64_t (*bytes)(const vgpu::GpuState&)) {
    return number([bytes](const Gpu& gpu) { return bytes(gpu.state()) / (1 << 20); });
  };
  using State = const vgpu::GpuState&;
  return {
      {{"memory.total"}, "MiB", mib([](State gpu) { return gpu.capacity; })},
      {{"memory.reserved"}, "MiB", always(0)},
      {{"memory.used"}, "MiB", mib([](State gpu) { return gpu.used(); })},
      {{"memory.free"}, "MiB", mib([](State gpu) { return gpu.capacity - gpu.used(); })},
      {{"utilization.gpu"}, "%", number(&Gpu::busy_percent), Field::kFirmware},
      // Traffic to memory is not modelled.
      {{"utilization.memory"}, "%", always(0), Field::kFirmware},
      {{"utilization.encoder"}, "%", always(0), Field::kFirmware},
      {{"utilization.decoder"}, "%", always(0), Field::kFirmware},
  };
}

Fields sensor_fields() {
  const Reader clock = reading(&vgpu::Readings::clock_mhz);
  const Reader draw = [](const Gpu& gpu) {
    return watts_text(vgpu::drawn_milliwatts(gpu.state(), gpu.busy_percent()) / 1000.0);
  };
  const Reader limit = [](const Gpu& gpu) {
    return watts_text(gpu.state().condition.power_limit_watts);
  };
  constexpr Field::Source kAsked = Field::kFirmware;
  return {
      {{"fan.speed"}, "%", always(kNotApplicable)},
      {{"pstate"}, "", always("P0"), kAsked},
      {{"temperature.gpu"}, "", reading(&vgpu::Readings::celsius), kAsked},
      {{"temperature.gpu.tlimit"}, "", always(kNotApplicable)},
      {{"temperature.memory"}, "", always(kNotApplicable)},
      {{"power.management"}, "", always("Enabled")},
      {{"power.draw"}, "W", draw, kAsked},
      {{"power.draw.average"}, "W", draw, kAsked},
      {{"power.draw.instant"}, "W", draw, kAsked},
      {{"power.limit"}, "W", limit, kAsked},
      {{"enforced.power.limit"}, "W", limit, kAsked},
      {{"power.default_limit"}, "W", always(watts_text(vgpu::kMostWatts))},
      {{"power.min_limit"}, "W", always(watts_text(vgpu::kLeastPowerLimitWatts))},
      {{"power.max_limit"}, "W", always(watts_text(vgpu::kMostWatts))},
      {{"clocks.current.graphics", "clocks.gr"}, "MHz", clock, kAsked},
      {{"clocks.current.sm", "clocks.sm"}, "MHz", clock, kAsked},
      {{"clocks.current.memory", "clocks.mem"}, "MHz", always(vgpu::kMemoryClockMhz), kAsked},
      {{"clocks.current.video", "clocks.video"}, "MHz", always(vgpu::kVideoClockMhz), kAsked},
      {{"clocks.applications.graphics", "clocks.applications.gr"},
       "MHz",
       always(vgpu::kFullClockMhz)},
      {{"clocks.applications.memory", "clocks.applications.mem"},
       "MHz",
       always(vgpu::kMemoryClockMhz)},
      {{"clocks.max.graphics", "clocks.max.gr"}, "MHz", always(vgpu::kFullClockMhz)},
      {{"clocks.max.sm"}, "MHz", always(vgpu::kFullClockMhz)},
      {{"clocks.max.memory", "clocks.max.mem"}, "MHz", always(vgpu::kMemoryClockMhz)},
  };
}

// Runbooks still use the name that these had before driver 535.
Fields clock_reason_fields() {
  Fields fields;
  const auto add = [&](const std::string& name, Reader read) {
    fields.push_back({{"clocks_event_reasons." + name, "clocks_throttle_reasons." + name},
                      "",
                      std::move(read),
                      Field::kFirmware});
  };
  add("active",
      [](const Gpu& gpu) { return fmt::format("0x{:016X}", gpu.readings().clock_reasons()); });
  for (const auto& [name, bit] :
       std::initializer_list<std::pair<const char*, unsigned>>{{"gpu_idle", 0x1},
                                                               {"applications_clocks_setting", 0x2},
                                                               {"sw_power_cap", 0x4},
                                                               {"hw_slowdown", 0x8},
                                                               {"sync_boost", 0x10},
                                                               {"sw_thermal_slowdown", 0x20},
                                                               {"hw_thermal_slowdown", 0x40},
                                                               {"hw_power_brake_slowdown", 0x80}}) {
    add(name, [mask = bit](const Gpu& gpu) {
      return (gpu.readings().clock_reasons() & mask) != 0 ? "Active" : "Not Active";
    });
  }
  return fields;
}

// Every error is in the GPU's main memory.
Fields ecc_fields() {
  using vgpu::Readings;
  Fields fields = {{{"ecc.mode.current"}, "", always("Enabled")},
                   {{"ecc.mode.pending"}, "", always("Enabled")}};
  for (const auto& [kind, count] : std::initializer_list<std::pair<std::string, int Readings::*>>{
           {"corrected.volatile", &Readings::corrected_errors},
           {"corrected.aggregate", &Readings::corrected_errors},
           {"uncorrected.volatile", &Readings::uncorrected_errors},
           {"uncorrected.aggregate", &Readings::lifetime_uncorrected_errors}}) {
    for (const std::string_view place : {"total", "dram", "device_memory", "sram"}) {
      fields.push_back({{fmt::format("ecc.errors.{}.{}", kind, place)},
                        "",
                        place == "sram" ? always(0) : reading(count),
                        Field::kFirmware});
    }
  }
  return fields;
}

// From Ampere on, a GPU remaps rows and retires no pages.
Fields repair_fields() {
  const auto rows = [](int (*count)(vgpu::RemappedRows)) {
    return number([count](const Gpu& gpu) { return count(gpu.readings().remapped_rows); });
  };
  using Rows = vgpu::RemappedRows;
  constexpr Field::Source kAsked = Field::kFirmware;
  return {
      {{"retired_pages.single_bit_ecc.count", "retired_pages.sbe"}, "", always(kNotApplicable)},
      {{"retired_pages.double_bit.count", "retired_pages.dbe"}, "", always(kNotApplicable)},
      {{"retired_pages.pending"}, "", always(kNotApplicable)},
      {{"remapped_rows.correctable"}, "", rows([](Rows all) { return all.correctable; }), kAsked},
      {{"remapped_rows.uncorrectable"},
       "",
       rows([](Rows all) { return all.uncorrectable; }),
       kAsked},
      {{"remapped_rows.pending"},
       "",
       [](const Gpu& gpu) { return gpu.readings().remapped_rows.is_pending ? "Yes" : "No"; },
       kAsked},
      {{"remapped_rows.failure"}, "", always("No"), kAsked},
      {{"remapped_rows.histogram.max"},
       "",
       rows([](Rows all) { return vgpu::kMemoryBanks - all.banks_affected(); }),
       kAsked},
      {{"remapped_rows.histogram.high"},
       "",
       rows([](Rows all) { return all.banks_affected(); }),
       kAsked},
      {{"remapped_rows.histogram.partial"}, "", always(0), kAsked},
      {{"remapped_rows.histogram.low"}, "", always(0), kAsked},
      {{"remapped_rows.histogram.none"}, "", always(0), kAsked},
  };
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace

std::string Field::text(const Gpu& gpu, bool with_unit) const {
  if (source == kFirmware && vgpu::is_hung(gpu.state())) return kRequiresReset;
  std::string value = read(gpu);
  if (with_unit && !unit.empty() && value != kNotApplicable) value += " " + unit;
  return value;
}

const std::vector<Field>& gpu_fields() {
  static const Fields all = [] {
    Fields fields;
    for (const Fields& group : {identity_fields(), pci_fields(), use_fields(), sensor_fields(),
                                clock_reason_fields(), ecc_fields(), repair_fields()})
      fields.insert(fields.end(), group.begin(), group.end());
    return fields;
  }();
  return all;
}

const Field* find_field(std::string_view name) {
  for (const Field& field : gpu_fields()) {
    if (std::ranges::count(field.names, name) > 0) return &field;
  }
  return nullptr;
}

std::string field_text(const Gpu& gpu, std::string_view name, bool with_unit) {
  const Field* const field = find_field(name);
  if (field == nullptr) throw std::logic_error(fmt::format("there is no field '{}'", name));
  return field->text(gpu, with_unit);
}

}  // namespace rankdrill::smi
