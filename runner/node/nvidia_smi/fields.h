// Everything that nvidia-smi can say of a GPU, under the names that --query-gpu takes. The table
// and the report are laid out from these same fields.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runner/node/nvidia_smi/gpu.h"

namespace rankdrill::smi {

// What stands for a field that this kind of GPU lacks, and for one that a hung GPU cannot give.
inline constexpr const char* kNotApplicable = "N/A";
inline constexpr const char* kRequiresReset = "GPU requires reset";

struct Field {
  enum Source { kDriver, kFirmware };

  Strings names;  // The first is the one that a header shows.
  std::string unit;
  std::function<std::string(const Gpu&)> read;
  Source source = kDriver;

  // "1410 MHz" or "1410", or one of the two texts above.
  std::string text(const Gpu& gpu, bool with_unit = true) const;
};

const std::vector<Field>& gpu_fields();

// Null if there is none of this name.
const Field* find_field(std::string_view name);

// For a name that is known to be a field's.
std::string field_text(const Gpu& gpu, std::string_view name, bool with_unit = true);

}  // namespace rankdrill::smi
