// A GPU's load, clocks, temperature, power and error counts.
#include <cstdint>

#include "sim/hardware/nvml/api.h"
#include "sim/hardware/nvml/load.h"
#include "sim/hardware/readings.h"

namespace rankdrill::vgpu::nvml {

struct Utilization {
  unsigned gpu, memory;
};

struct Temperature {
  unsigned version;
  int sensor, celsius;
};

namespace {

enum ClockKind { kGraphicsClock, kSmClock, kMemoryClock, kVideoClock };

Readings readings(Device device) { return readings_of(*device, index_of(device)); }
unsigned load_of(Device device) {
  return busy_percent(NodeState::of_this_node(), index_of(device));
}

unsigned clock_mhz(int kind, int core_mhz) {
  return kind == kMemoryClock ? kMemoryClockMhz : kind == kVideoClock ? kVideoClockMhz : core_mhz;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

// Traffic to memory is not modelled.
Result nvmlDeviceGetUtilizationRates(Device device, Utilization* rates) {
  return ask_firmware(device, rates, [&] { return Utilization{load_of(device), 0}; });
}

Result nvmlDeviceGetEncoderUtilization(Device device, unsigned* percent, unsigned* period_us) {
  return answer_both(device, percent, period_us, 0U, kSamplePeriodUs);
}
NVML_ALIAS(nvmlDeviceGetDecoderUtilization, nvmlDeviceGetEncoderUtilization);

Result nvmlDeviceGetClockInfo(Device device, unsigned kind, unsigned* mhz) {
  if (kind > kVideoClock) return kInvalidArgument;
  return ask_firmware(device, mhz, [&] { return clock_mhz(kind, readings(device).clock_mhz); });
}

Result nvmlDeviceGetMaxClockInfo(Device device, unsigned kind, unsigned* mhz) {
  if (kind > kVideoClock) return kInvalidArgument;
  return answer(device, mhz, clock_mhz(kind, kFullClockMhz));
}

Result nvmlDeviceGetCurrentClocksEventReasons(Device device, std::uint64_t* reasons) {
  return ask_firmware(device, reasons, [&] { return readings(device).clock_reasons(); });
}
NVML_ALIAS(nvmlDeviceGetCurrentClocksThrottleReasons, nvmlDeviceGetCurrentClocksEventReasons);

// An A100 stays in P0.
Result nvmlDeviceGetPerformanceState(Device device, int* state) {
  return ask_firmware(device, state, [] { return 0; });
}
NVML_ALIAS(nvmlDeviceGetPowerState, nvmlDeviceGetPerformanceState);

Result nvmlDeviceGetTemperature(Device device, int sensor, int* celsius) {
  if (sensor != 0) return kInvalidArgument;
  return ask_firmware(device, celsius, [&] { return readings(device).celsius; });
}

Result nvmlDeviceGetTemperatureV(Device device, Temperature* reading) {
  if (reading == nullptr) return kInvalidArgument;
  if (reading->version != version_of<Temperature>(1)) return kVersionMismatch;
  return nvmlDeviceGetTemperature(device, reading->sensor, &reading->celsius);
}

Result nvmlDeviceGetTemperatureThreshold(Device device, int kind, unsigned* celsius) {
  enum { kShutdown = 0, kSlowdown = 1, kHighestAtFullClock = 3 };
  if (kind == kShutdown) return answer(device, celsius, kShutdownCelsius);
  if (kind != kSlowdown && kind != kHighestAtFullClock) return kNotSupported;
  return answer(device, celsius, kSlowdownCelsius);
}

Result nvmlDeviceGetPowerUsage(Device device, unsigned* milliwatts) {
  return ask_firmware(device, milliwatts,
                      [&] { return drawn_milliwatts(*device, static_cast<int>(load_of(device))); });
}

Result nvmlDeviceGetPowerManagementLimit(Device device, unsigned* milliwatts) {
  return ask_firmware(device, milliwatts,
                      [&] { return 1000 * device->condition.power_limit_watts; });
}
NVML_ALIAS(nvmlDeviceGetEnforcedPowerLimit, nvmlDeviceGetPowerManagementLimit);

Result nvmlDeviceGetPowerManagementDefaultLimit(Device device, unsigned* milliwatts) {
  return answer(device, milliwatts, 1000 * kMostWatts);
}

Result nvmlDeviceGetPowerManagementLimitConstraints(Device device, unsigned* least,
                                                    unsigned* most) {
  return answer_both<unsigned>(device, least, most, 1000 * kLeastPowerLimitWatts,
                               1000 * kMostWatts);
}

Result nvmlDeviceGetTotalEccErrors(Device device, unsigned is_uncorrected, unsigned is_for_all_time,
                                   std::uint64_t* count) {
  if (is_uncorrected > 1 || is_for_all_time > 1) return kInvalidArgument;
  return ask_firmware(device, count, [&] {
    const Readings now = readings(device);
    if (is_uncorrected == 0) return now.corrected_errors;
    return is_for_all_time != 0 ? now.lifetime_uncorrected_errors : now.uncorrected_errors;
  });
}

// No GPU here runs out of spare rows.
Result nvmlDeviceGetRemappedRows(Device device, unsigned* correctable, unsigned* uncorrectable,
                                 unsigned* is_pending, unsigned* has_failed) {
  RemappedRows rows{};
  const Result result = ask_firmware(device, &rows, [&] { return readings(device).remapped_rows; });
  if (result != kSuccess) return result;
  if (correctable == nullptr || uncorrectable == nullptr) return kInvalidArgument;
  *correctable = rows.correctable;
  *uncorrectable = rows.uncorrectable;
  return answer_both(device, is_pending, has_failed, rows.is_pending ? 1U : 0U, 0U);
}

Result nvmlDeviceGetMemoryErrorCounter(Device device, unsigned is_uncorrected,
                                       unsigned is_for_all_time, int place, std::uint64_t* count) {
  constexpr int kDram = 2;
  if (place != kDram) return answer(device, count, 0);
  return nvmlDeviceGetTotalEccErrors(device, is_uncorrected, is_for_all_time, count);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rankdrill::vgpu::nvml
