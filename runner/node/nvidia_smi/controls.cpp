#include "runner/node/nvidia_smi/controls.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "runner/node/nvidia_smi/failure.h"
#include "runner/node/nvidia_smi/fields.h"

namespace rankdrill::smi {
namespace {

[[noreturn]] void terminate_early(Exit exit, const std::string& problem) {
  throw Failure(exit, problem + "\nTerminating early due to previous errors.");
}

void refuse_if_in_use(const Gpus& gpus) {
  std::string lines;
  int busy = 0;
  for (const Gpu& gpu : gpus) {
    if (vgpu::processes_on(gpu.state()).empty()) continue;
    lines += fmt::format("  GPU {}: In use by another client\n", gpu.bus_id());
    ++busy;
  }
  if (busy == 0) return;
  throw Failure(
      Exit::kOtherError,
      fmt::format(
          "The following GPUs could not be reset:\n{}\n{} {} currently being used by one or more "
          "other processes. Please first kill all processes using {}.",
          lines, counted(busy, "device"), busy == 1 ? "is" : "are",
          busy == 1 ? "this device" : "these devices"));
}

}  // namespace

void set_power_limit(const Gpus& gpus, const std::string& watts) {
  const std::optional<double> wanted = to_real(watts);
  if (!wanted || !std::isfinite(*wanted))
    throw Failure(Exit::kInvalidArgument, fmt::format("Invalid power limit '{}'.", watts));
  for (const Gpu& gpu : gpus) {
    if (*wanted < vgpu::kLeastPowerLimitWatts || *wanted > vgpu::kMostWatts) {
      terminate_early(
          Exit::kInvalidArgument,
          fmt::format("Provided power limit {:.2f} W is not a valid power limit which should be "
                      "between {} and {} for GPU {}",
                      *wanted, field_text(gpu, "power.min_limit"),
                      field_text(gpu, "power.max_limit"), gpu.bus_id()));
    }
    if (vgpu::is_hung(gpu.state())) {
      terminate_early(Exit::kOtherError,
                      fmt::format("Failed to set power management limit for GPU {}: {}",
                                  gpu.bus_id(), kRequiresReset));
    }
    const std::string before = field_text(gpu, "power.limit");
    gpu.state().condition.power_limit_watts = static_cast<int>(std::lround(*wanted));
    fmt::print("Power limit for GPU {} was set to {} from {}.\n", gpu.bus_id(),
               field_text(gpu, "power.limit"), before);
  }
  fmt::print("All done.\n");
}

void set_persistence_mode(const Gpus& gpus, const std::string& mode) {
  if (mode == "0" || mode == "DISABLED")
    throw Failure(Exit::kNotAvailable, "A virtual GPU is always in persistence mode.");
  if (mode != "1" && mode != "ENABLED")
    throw Failure(Exit::kInvalidArgument, fmt::format("Invalid persistence mode '{}'.", mode));
  for (const Gpu& gpu : gpus)
    fmt::print("Persistence mode is already Enabled for GPU {}.\n", gpu.bus_id());
  fmt::print("All done.\n");
}

// A flaw that a reset does not mend is hidden by it, and shows again under the next job.
void reset_gpus(const Gpus& gpus) {
  refuse_if_in_use(gpus);
  for (const Gpu& gpu : gpus) {
    vgpu::GpuState& state = gpu.state();
    state.remapped_rows = gpu.readings().remapped_rows.uncorrectable;
    state.times_shown = 0;
    state.condition.reset();
    fmt::print("GPU {} was successfully reset.\n", gpu.bus_id());
  }
  fmt::print("All done.\n");
}

}  // namespace rankdrill::smi
